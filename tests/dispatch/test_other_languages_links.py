import pytest

from tests.dispatch.marked import check

PROJECTS = {}

PROJECTS["go"] = """
--- go.mod
module shop
--- topics/topics.go
package topics

const Paid = "order.paid"
--- server.go
package main

import "shop/topics"

func ship() {}
func show() {}
func health() {}
func build() {}

var commands = map[string]func(){"build": build}

func wire() {
	nc.Subscribe(topics.Paid, ship)
	v1 := r.Group("/v1")
	v1.GET("/users/:id", show)
	http.HandleFunc("GET /health", health)
}
--- client.go
package main

func run(id int, m Message) {
	nc.Publish("order.paid", nil) // >> ship
	nc.Publish("order.sent", nil)
	http.Get(fmt.Sprintf("http://shop/v1/users/%d", id)) // >> show
	http.NewRequest("GET", "/health", nil) // >> health
	commands["build"]() // >> build
	nc.Publish(m.subject, nil) // ??
}
"""

PROJECTS["rust"] = """
--- Cargo.toml
[package]
name = "shop"
--- src/server.rs
pub const PAID: &str = "order.paid";
fn ship() {}
fn list() {}
#[get("/users/{id}")]
async fn show() {}
fn wire() {
    bus.subscribe(PAID, ship);
    Router::new().route("/users", get(list));
}
--- src/main.rs
mod server;
fn main() {
    bus.publish(server::PAID); // >> ship
    bus.publish("order.sent");
    client.get(format!("http://shop/users/{}", 3)); // >> show
    reqwest::get("http://shop/users"); // >> list
}
"""

PROJECTS["java"] = """
--- shop/Paid.java
package shop;
public class Paid { public static final String TOPIC = "order.paid"; }
--- shop/Orders.java
package shop;
@RequestMapping("/orders")
public class Orders {
    @GetMapping("/{id}")
    void show() {}
    @EventListener
    void ship(Paid event) {}
    @KafkaListener(topics = Paid.TOPIC)
    void audit(String text) {}
    void track(String text) {}
    void wire() { bus.subscribe("order.sent", this::track); }
}
--- shop/Main.java
package shop;
class Main {
    void run() {
        publisher.publishEvent(new Paid()); // >> Orders.ship
        kafkaTemplate.send("order.paid", "x"); // >> Orders.audit
        bus.publish("order.sent"); // >> Orders.track
        mvc.perform(get("/orders/3")); // >> Orders.show
        mvc.perform(post("/orders/3"));
        Class.forName("shop.Orders"); // >> Orders
    }
}
"""

PROJECTS["kotlin"] = """
--- Orders.kt
package shop
const val PAID = "order.paid"
fun ship() {}
fun show() {}
class Orders {
    @PostMapping("/pay")
    fun pay() {}
}
fun wire() {
    bus.subscribe(PAID, ::ship)
    route("/orders") {
        get("/{id}") { show() }
    }
}
--- Main.kt
package shop
fun run(id: Int) {
    bus.publish("order.paid") // >> ship
    bus.publish("order.sent")
    client.get("/orders/$id") // >> show, wire
    client.post("/pay") // >> Orders.pay
}
"""

PROJECTS["csharp"] = """
--- Orders.cs
namespace Shop;
public class Paid {}
public interface IMailer {}
public class Smtp : IMailer {}
[Route("api/[controller]")]
public class OrdersController {
    [HttpGet("{id}")]
    public void Show(int id) {}
}
public class Shipper {
    public void Handle(Paid paid) {}
}
--- Program.cs
namespace Shop;
class Program {
    Program(IMailer mailer) {} // >> Smtp
    void Run(int id) {
        services.AddScoped<IMailer, Smtp>();
        provider.GetRequiredService<IMailer>(); // >> Smtp
        mediator.Publish(new Paid()); // >> Shipper.Handle
        client.GetAsync($"/api/orders/{id}"); // >> OrdersController.Show
        client.PostAsync("/api/orders/3");
    }
}
"""

PROJECTS["ruby"] = """
--- lib/jobs.rb
class MailJob
  def perform(id); end
end
class Visitor
  PAID = "order.paid".freeze
  before_save :tidy # >> Visitor.tidy
  def visit(node)
    send("visit_#{node.kind}") # >> Visitor.visit_name
    public_send(node.kind) # ??
  end
  def visit_name; end
  def tidy; end
  def ship; end
  def wire
    bus.subscribe(PAID, method(:ship))
  end
end
--- lib/main.rb
require_relative "jobs"
MailJob.perform_async(1) # >> MailJob.perform
bus.publish("order.paid") # >> Visitor.ship
bus.publish("order.sent")
"""

PROJECTS["php"] = """
--- app/Orders.php
<?php
namespace App;
class Paid { const TOPIC = 'order.paid'; }
class Orders {
    public function show($id) {}
    public function onSave() {}
    public function run($kind) {
        $this->{"on$kind"}(); // >> Orders.onSave
    }
}
class Shipper { public function handle(Paid $event) {} }
class Smtp {}
function audit() {}
--- routes/web.php
<?php
namespace App;
Route::prefix('api')->group(function () {
    Route::get('/orders/{id}', [Orders::class, 'show']);
});
add_action(Paid::TOPIC, 'App\\audit');
$this->app->bind('mailer', Smtp::class);
--- app/main.php
<?php
namespace App;
event(new Paid()); // >> Shipper.handle
do_action('order.paid'); // >> audit
do_action('order.sent');
$client->get("/api/orders/$id"); // >> Orders.show
app('mailer'); // >> Smtp
"""

PROJECTS["swift"] = """
--- Sources/App/Cart.swift
class Cart {
    func watch() {
        center.addObserver(self, selector: #selector(refresh), name: .orderPaid, object: nil)
        bus.subscribe("order.sent", track)
    }
    @objc func refresh() {}
    func track() {}
}
--- Sources/App/Pay.swift
func pay() {
    center.post(name: .orderPaid, object: nil) // >> Cart.refresh
    center.post(name: .orderLost, object: nil)
    bus.publish("order.sent") // >> Cart.track
}
"""

PROJECTS["c"] = """
--- topics.h
#define PAID "order.paid"
--- commands.c
#include "topics.h"
void build(void) {}
void ship(void) {}
void start(void) {}
static struct command commands[] = {{"build", build}};
void run(int i) {
    subscribe(PAID, ship);
    commands[i].run(); // ?? >> build
}
--- main.c
int main(void) {
    publish("order.paid"); // >> ship
    publish("order.sent");
    dlsym(library, "start"); // >> start
}
"""

PROJECTS["cpp"] = """
--- shop.cpp
void ship() {}
void build() {}
std::map<std::string, Command> commands = {{"build", build}};
void wire() {
    bus->subscribe("order.paid", &ship);
    commands["build"](); // >> build
}
--- main.cpp
int main() {
    bus.publish("order.paid"); // >> ship
    bus.publish("order.sent");
}
"""


@pytest.mark.parametrize("language", PROJECTS)
def test_usual_patterns_link_sender_to_handler(repo, language):
    check(repo, PROJECTS[language])
