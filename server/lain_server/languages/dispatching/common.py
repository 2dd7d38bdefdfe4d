"""Patterns that are spelled alike in most languages. Capitals and underscores do not count."""

from lain_server.languages.dispatching.patterns import Pattern

TOPIC = "topic|event|channel|subject|routing_key|event_type|event_name|0.type|0.topic|0"
HANDLER = "handler|callback|listener|cb|1.."
VERBS = "get post put patch delete head options"
URL_OPENING = r"""\s*(?:\w+\s*[=:]\s*)?[a-z$@]?["'`](?:/|https?:|[$#]?\{|%s)"""
URL_OPENING += r"|\s*[\w.]+\s*\+|\s*[\w.]*(?i:url|uri|path|route|endpoint)\w*\s*[,)]"
HTTP_CLIENT = "client|http|requests|axios|^api$|^ky$|^got$|agent$|resttemplate"
ROUTER = "app$|router|routes?$|server$|^r$|^e$|^g$|group|^v\\d$|mux|fastify|^api$"
CONTAINER = "container|injector|locator|ioc|^di$|services$|provider$|module_?ref"
_BUS = "bus|event|emitter|dispatcher|broker|mediator|pubsub|hub|hooks?$|producer|publisher"

MESSAGE_BUS = (
    Pattern("message_bus", "sends", "publish publish_event publish_async emit emit_async", TOPIC),
    Pattern("message_bus", "sends", "dispatch send post fire trigger notify", TOPIC, receiver=_BUS),
    Pattern(
        "message_bus",
        "sends",
        "dispatch dispatch_event fire fire_event trigger notify broadcast produce emit_event",
        TOPIC,
        loose=True,
    ),
    Pattern("message_bus", "handles", "subscribe add_listener prepend_listener", TOPIC, HANDLER),
    Pattern(
        "message_bus",
        "handles",
        "on once listen add_event_listener add_handler register_handler add_subscriber",
        TOPIC,
        HANDLER,
        loose=True,
    ),
    Pattern("message_bus", "handles", "register connect handle", TOPIC, HANDLER, receiver=_BUS),
    Pattern(
        "message_bus",
        "handles",
        "@on @once @subscribe @subscriber @listen @listener @on_event @handles @event_handler",
        TOPIC + "|@type",
        "@",
    ),
)

CONTAINERS = (
    Pattern(
        "container",
        "handles",
        "register bind set provide singleton instance factory add register_singleton"
        " register_instance register_factory register_class add_singleton add_transient",
        handler="to|factory|1..",
        receiver=CONTAINER,
    ),
    Pattern(
        "container",
        "sends",
        "resolve get make lookup resolve_all get_all get_async",
        receiver=CONTAINER,
    ),
)

_REGISTRY = "registry|dispatcher|^$"
REGISTRIES = (
    Pattern("registry", "handles", "register", "name|0", "1", _REGISTRY, loose=True),
    Pattern("registry", "handles", "@register", "name|0", "@", _REGISTRY, loose=True),
    Pattern("registry", "sends", "get lookup call run", "0", receiver="registry", loose=True),
    Pattern("registry", "sends", "dispatch", receiver=_REGISTRY, loose=True),
    Pattern("registry", "sends", "registry[]", loose=True),
)
"""For a library's registry. The repository's own are followed to their tables, under any name."""

HTTP_CALLS = (
    Pattern("route", "sends", VERBS, "url|path|0", receiver=HTTP_CLIENT, qualifier="#name"),
    Pattern("route", "sends", VERBS, "url|0", "", ".", "#name", opening=URL_OPENING, loose=True),
)

_MAPPINGS = ("Get", "Post", "Put", "Patch", "Delete")
_MAPPED = "value|path|0|="
JVM_FRAMEWORKS = (
    *(
        Pattern("route", "handles", f"@{verb}Mapping", _MAPPED, "@", qualifier=f"={verb}")
        for verb in _MAPPINGS
    ),
    Pattern("route", "handles", "@RequestMapping @Path", _MAPPED, "@", qualifier="method"),
    Pattern("route", "encloses", "@RequestMapping @Path", _MAPPED),
    Pattern(
        "route", "handles", VERBS, "0", "1..", qualifier="#name", opening=URL_OPENING, loose=True
    ),
    Pattern(
        "route", "sends", VERBS, receiver="^$", qualifier="#name", opening=URL_OPENING, loose=True
    ),
    Pattern("route", "sends", "getForObject getForEntity", qualifier="=GET"),
    Pattern("route", "sends", "postForObject postForEntity", qualifier="=POST"),
    Pattern("route", "sends", "uri exchange", loose=True),
    Pattern(
        "message_bus",
        "handles",
        "@EventListener @TransactionalEventListener",
        "classes|0|@type",
        "@",
    ),
    Pattern(
        "message_bus",
        "handles",
        "@KafkaListener @RabbitListener @JmsListener @SqsListener",
        "topics|queues|destination|0",
        "@",
    ),
    Pattern("message_bus", "sends", "send convertAndSend", receiver="kafka|template"),
    Pattern("container", "handles", "@Bean @Component @Service @Repository", "name|value|0", "@"),
    Pattern("container", "handles", "to toInstance toProvider", "^.0", "0", "^bind$"),
    Pattern("container", "sends", "getBean @Qualifier @Named"),
    Pattern("reflection", "sends", "getMethod getDeclaredMethod", qualifier="^"),
    Pattern("dynamic_import", "sends", "forName loadClass", receiver="class|loader"),
)
"""Spring, JAX-RS, Guice, Javalin and Ktor, which Java and Kotlin share."""
