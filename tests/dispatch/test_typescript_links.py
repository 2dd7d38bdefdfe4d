import pytest

from tests.dispatch.marked import check

PROJECTS = {}

PROJECTS["emitters link by constants, enums and members of objects"] = """
--- topics.ts
export const PAID = "order.paid";
export enum Topic { Sent = "order.sent", Lost, Found }
export const EVENTS = Object.freeze({ user: { LEFT: "user.left" } } as const);
--- bus.ts
import { EventEmitter } from "events";
export const bus = new EventEmitter();
--- handlers.ts
import { bus } from "./bus";
import { PAID, Topic, EVENTS } from "./topics";
export function ship() {}
const track = () => {};
function search() {}
export class Mail {
  start() { bus.once(EVENTS.user.LEFT, this.farewell.bind(this)); }
  farewell() {}
}
bus.on(PAID, ship);
bus.addListener(Topic.Sent, track);
bus.on(Topic.Lost, search);
bus.on("ping", () => { console.log(1); console.log(2); });
// bus.on("idle", ship);
--- main.ts
import { bus } from "./bus";
import * as topics from "./topics";
export function run(message: { kind: string }) {
  bus.emit(`order.paid`); // >> ship
  bus.emit(topics.Topic.Sent); // >> track
  bus.emit(topics.Topic.Lost); // >> search
  bus.emit(topics.Topic.Found);
  bus.emit("user.left"); // >> Mail.farewell
  bus.emit("ping"); // >> <module>
  bus.emit("idle");
  /* bus.emit("order.paid") */ console.log('bus.emit("order.paid")');
  bus.emit(message.kind); // ??
}
"""

PROJECTS["CommonJS modules link too"] = """
--- topics.js
module.exports = { PAID: "order.paid" };
--- ship.js
function ship() {}
module.exports = { ship };
--- wire.js
const { ship } = require("./ship");
const { PAID } = require("./topics");
bus.subscribe(PAID, ship);
--- pay.js
const topics = require("./topics");
bus.publish("order.paid"); // >> ship
bus.publish(topics.PAID); // >> ship
"""

PROJECTS["Express routes follow their mounts to fetch, axios and supertest"] = """
--- users.js
const router = express.Router();
function show() {}
function create() {}
function drop() {}
router.get("/:id", auth, show);
router.post("/", wrap(create));
router.route("/:id/keys").delete(drop);
module.exports = router;
--- teams.ts
export const teams = Router();
function team() {}
teams.get("/:id", team);
export default teams;
--- server.js
import teamRoutes from "./teams";
const app = express();
app.use("/api/users", require("./users"));
app.use("/api/teams", teamRoutes);
app.get("/health", (req, res) => { res.status(200); res.end(); });
--- page.tsx
const api = axios.create({ baseURL: "/api" });
export async function Page({ id, url }) {
  await fetch(`/api/users/${id}`); // >> show
  await fetch("/api/users", { method: "POST" }); // >> create
  await fetch("/api/users");
  await api.delete("/users/" + id + "/keys"); // >> drop
  await axios.get(`${process.env.HOST}/api/teams/3`); // >> team
  await request(app).get("/health"); // >> <module>
  await fetch(url); // ??
  return <p>fetch("/health")</p>;
}
"""

PROJECTS["a page's request reaches a Python route"] = """
--- api.py
@app.post("/orders/{id}/pay")
def pay(id): ...
--- page.ts
const send = (path: string) => fetch("/orders" + path, { method: "post" });
send("/3/pay"); // >> pay
"""

PROJECTS["NestJS links controllers, events, providers and queues"] = """
--- cats.ts
@Controller("cats")
export class Cats {
  @Get()
  list() {}
  @Get(":id")
  one(@Param("id") id: string) {}
  @OnEvent("cat.fed")
  purr() {}
}
@Processor("grooming")
export class Groomer {}
export abstract class Store {}
export class Disk extends Store {}
export class Smtp {}
--- module.ts
import { Disk, Smtp, Store } from "./cats";
@Module({ providers: [{ provide: "MAILER", useClass: Smtp }, { provide: Store, useClass: Disk }] })
export class App {}
--- service.ts
import { Store } from "./cats";
export class Service {
  constructor(
    @Inject("MAILER") private mailer, // >> Smtp
    @InjectQueue("grooming") private queue, // >> Groomer
    private store: Store, // >> Disk
  ) {}
  feed() {
    this.events.emit("cat.fed"); // >> Cats.purr
    fetch("/cats"); // >> Cats.list
    fetch("/cats/3"); // >> Cats.one
  }
}
"""

PROJECTS["Inversify and tsyringe link by token"] = """
--- types.ts
export const TYPES = { Weapon: Symbol.for("Weapon"), Armour: Symbol("Armour"), Hat: Symbol("Hat") };
--- things.ts
export class Sword {}
export class Mail {}
export class Clock {}
--- wiring.ts
import { TYPES } from "./types";
import { Clock, Mail, Sword } from "./things";
container.bind<Weapon>(TYPES.Weapon).to(Sword).inSingletonScope();
container.bind(TYPES.Armour).to(Mail);
container.register("Clock", { useClass: Clock });
--- knight.ts
import { TYPES } from "./types";
class Knight {
  constructor(@inject(TYPES.Weapon) weapon) {} // >> Sword
}
container.get<Armour>(TYPES.Armour); // >> Mail
container.get(TYPES.Hat);
container.resolve("Clock"); // >> Clock
"""

PROJECTS["BullMQ links a queue to its worker"] = """
--- queues.ts
export const mail = new Queue("mail");
export const video = new Queue("video");
--- worker.ts
async function deliver() {}
new Worker("mail", deliver);
--- main.ts
import { mail, video } from "./queues";
mail.add("welcome", {}); // >> deliver
video.add("welcome", {});
new Set().add("mail");
"""

PROJECTS["objects, maps and computed members are registries"] = """
--- actions.ts
export function open() {}
export function close() {}
export function zoom() {}
--- plugins/a.ts
export default 1;
--- main.ts
import { open, close as shut, zoom } from "./actions";
const actions = { open, close: shut };
const extra = new Map([["zoom", zoom]]);
class View {
  run(event) {
    actions["open"](); // >> open
    extra.get("zoom")(); // >> zoom
    actions[event.name](); // ?? >> open, close
    this[`on${event.kind}`](); // >> View.onClick
    import(`./plugins/${event.name}`); // >> <module>
  }
  onClick() {}
}
"""

PROJECTS["constants are followed through every kind of export"] = """
--- topics.js
module.exports = { PAID: "order.paid" };
exports.SENT = "order.sent";
--- t2.js
const LOST = "order.lost";
module.exports = { LOST };
--- t3.js
module.exports = Object.freeze({ GONE: "order.gone" });
--- t4.ts
export default { NEW: "order.new" };
--- wire.js
const { PAID, SENT } = require("./topics");
const { LOST } = require("./t2");
const { GONE } = require("./t3");
const T3 = require("./t3");
import T4 from "./t4";
const LOCAL = { X: "x" }; const { X } = LOCAL;
function a() {}
function b() {}
function c() {}
function d() {}
function e() {}
function f() {}
function g() {}
bus.subscribe(PAID, a);
bus.subscribe(SENT, b);
bus.subscribe(LOST, c);
bus.subscribe(GONE, d);
bus.subscribe(T3.GONE, e);
bus.subscribe(T4.NEW, f);
bus.subscribe(X, g);
--- pay.js
bus.publish("order.paid"); // >> a
bus.publish("order.sent"); // >> b
bus.publish("order.lost"); // >> c
bus.publish("order.gone"); // >> d, e
bus.publish("order.new"); // >> f
bus.publish("x"); // >> g
"""

PROJECTS["handlers are followed through every kind of export"] = """
--- ship.js
export default function ship() {}
--- mail.js
module.exports = function mail() {};
--- h.js
exports.list = (req, res) => {};
exports.show = async function (req, res) {};
--- wire.js
import go from "./ship";
const m = require("./mail");
const h = require("./h");
bus.on("a", go);
bus.on("b", m);
app.get("/items", h.list);
app.get("/items/:id", h.show);
app.post("/items", async (req, res) => {
  const x = 1;
  res.json(x);
});
--- pay.js
bus.emit("a"); // >> ship
bus.emit("b"); // >> mail
fetch("/items"); // >> list
fetch("/items/" + id); // >> show
axios.post("/items", { a: 1 }); // >> <module>
"""

PROJECTS["home-made containers and registries are followed to their tables"] = """
--- c.ts
export class Container {
  private m = new Map<string, any>();
  register(t: string, f: any) { this.m.set(t, f); }
  resolve(t: string) { return this.m.get(t)(); }
}
export const c = new Container();
const handlers: Record<string, Function> = {};
export function register(name: string, fn: Function) { handlers[name] = fn; }
export const command = (name: string) => (target: any) => { handlers[name] = target; };
export function run(name: string) { return handlers[name](); } // >> build, Clean
--- s.ts
import { c, register, command } from "./c";
export class Mailer {}
export function build() {}
c.register("mailer", () => new Mailer());
register("build", build);
@command("clean")
export class Clean {}
--- m.ts
import { c, run } from "./c";
c.resolve("mailer"); // >> Mailer, <module>
run("build"); // >> build
run("clean"); // >> Clean
"""


@pytest.mark.parametrize("name", PROJECTS)
def test_typescript(repo, name):
    check(repo, PROJECTS[name])
