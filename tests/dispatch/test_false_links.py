"""Shapes from real applications that look like dispatch and are not. See `marked`."""

import pytest

from tests.dispatch.marked import check

PROJECTS = {}

PROJECTS["a table of classes or records counts only where an entry is put to work"] = """
--- report.py
class Project: ...
class Legacy: ...
COLUMNS = {"project": {"sql": "id", "model": Project}}
MODELS = {"project": Project}
UNUSED = [Legacy]
def query(name):
    sql = COLUMNS[name]["sql"]  # ??
    for each in UNUSED:
        print(each.__name__)
def make(name):
    model = MODELS.get(name)  # ?? >> Project
    return model.create()
"""

PROJECTS["an object's own method is no lookup, and a parameter is no method"] = """
--- settings.js
const settings = { get(key) {}, load(storage) {}, reset() {} }
settings.load(storage)
settings.get(name)
class Stream {
  error(error) { this.buffer.errors.push(error) }
  flush() { this.listeners.errors.forEach((each) => each()) }
}
"""

PROJECTS["a click in one file is not the click of another"] = """
--- menu.js
function open() {}
$('.menu').on('click', open)
$('.menu').trigger('click')  // >> open
bus.on('error', report)
function report() {}
--- tabs.js
$('.tab').trigger('click')
bus.emit('error')  // >> report
"""

PROJECTS["a dotted label is no path"] = """
--- web/admin.js
const debug = require('debug')('web:admin')
--- shop/mail.py
@app.task(name="shop.mail")
def send(): ...
"""

PROJECTS["what a test or the server binds is not what the browser gets"] = """
--- node/module.ts
class FileLogger {}
bind('logger').to(FileLogger)
--- browser/shell.ts
class Shell { constructor(@inject('logger') logger) {} }  // >> Logger
--- module.ts
class Logger {}
bind('logger').to(Logger)
--- shell.spec.ts
class MockLogger {}
container.bind('logger').to(MockLogger)
"""

PROJECTS["a router of the repository's own class has its prefix"] = """
--- runs.py
class OwnRouter(APIRouter): ...
router = OwnRouter(prefix="/runs")
@router.get("/{id}")
def read_run(id): ...
--- lost.py
@unknown.get("/{id}")
def read_other(id): ...
--- calls.py
client.get("/runs/1")  # >> read_run
client.get("/health")
"""

PROJECTS["a short prefix on an unknown object, and a name in another namespace"] = """
--- dates.js
date['get' + unit]()
--- grid.js
class Grid { getStyle() {} }
--- orga/urls.py
def settings(): ...
urlpatterns = [path("event/me", settings, name="user.view")]
kinds = ["event"]
reverse("cfp:event.user.view")
"""

PROJECTS["a dispatcher does not reach itself, and a local is not the class's table"] = """
--- search.py
class Form: ...
class Term:
    forms = {"plain": Form}
    def convert_any(self, field):
        getattr(self, f"convert_{field}", self.convert_nothing)()  # >> Term.convert_date
    def convert_nothing(self): ...
    def convert_date(self): ...
    def save(self):
        forms = self.load()
        for form in forms:
            form.save()
    def blank(self):
        return self.forms["plain"]()  # >> Form
"""

PROJECTS["a base URL and a version may both be unknown"] = """
--- agents.py
@router.get("/agents/{id}/tools")
def tools(id): ...
--- remote.py
requests.get(f"{config.base}/{config.version}/agents/{config.id}/tools")  # >> tools
"""


@pytest.mark.parametrize("name", PROJECTS)
def test_project(repo, name):
    check(repo, PROJECTS[name])
