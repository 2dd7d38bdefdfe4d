"""Dependents as a client sees them, through a real coordinator."""


def dependents(coordinator, filepath, symbol):
    rows = coordinator.call("get_dependents", filepath=filepath, symbol=symbol)["dependents"]
    return {row["filepath"]: row["confidence"] for row in rows}


def test_scenario_21_a_star_re_export_leads_only_the_importers_of_that_name(coordinator, repo):
    repo.write(
        {
            "ui/badge.ts": "export function Badge() {}\n",
            "ui/button.ts": "export function Button() {}\n",
            "ui/index.ts": "export * from './badge'\nexport * from './button'\n",
            "page.ts": "import { Badge } from './ui'\nBadge()\n",
            "form.ts": "import { Button } from './ui'\nButton()\n",
        }
    )
    assert dependents(coordinator, "ui/badge.ts", "Badge") == {"page.ts": "resolved"}


def test_scenario_22_importers_of_a_package_with_an_ignored_main_reach_src(coordinator, repo):
    repo.write(
        {
            ".gitignore": "dist/\n",
            "packages/core/package.json": '{"name": "@shop/core", "main": "dist/index.js"}',
            "packages/core/dist/index.js": "exports.price = () => 1\n",
            "packages/core/src/index.ts": "export function price() {}\n",
            "web/page.ts": "import { price } from '@shop/core'\n",
        }
    )
    found = dependents(coordinator, "packages/core/src/index.ts", "price")
    assert found == {"web/page.ts": "resolved"}


def test_scenario_23_a_module_is_found_under_any_source_root_at_any_depth(coordinator, repo):
    barn = "packages/farm-core/src/farm/barn"
    users = {
        f"{barn}/feed.py": "import farm.barn.hay\nfarm.barn.hay.bale()\n",
        "packages/farm-cli/src/cli/main.py": "from farm.barn import hay\nhay.bale()\n",
        "tools/deep/er/report.py": "from farm.barn.hay import bale as make\n",
    }
    repo.write(users | {f"{barn}/hay.py": "def bale(): ...\n"})
    assert dependents(coordinator, f"{barn}/hay.py", "bale") == dict.fromkeys(users, "resolved")


def test_scenario_24_a_module_alias_and_a_relative_import_both_use_tick(coordinator, repo):
    users = {
        "app/main.py": "import clock as c\nc.tick()\n",
        "app/jobs/nightly.py": "from ..clock import tick\n",
    }
    repo.write(users | {"app/clock.py": "def tick(): ...\ndef tock(): ...\n"})
    assert dependents(coordinator, "app/clock.py", "tick") == dict.fromkeys(users, "resolved")
    assert dependents(coordinator, "app/clock.py", "tock") == {}


def test_scenario_26_two_modules_that_define_parse_keep_their_own_callers(coordinator, repo):
    repo.write(
        {
            "csv_format.py": "def parse(): ...\n",
            "xml_format.py": "def parse(): ...\n",
            "one.py": "from csv_format import parse\nparse()\n",
            "two.py": "import xml_format\nxml_format.parse()\n",
            "three.py": "from urllib import parse\nimport dateutil\ndateutil.parser.parse('')\n",
        }
    )
    assert dependents(coordinator, "csv_format.py", "parse") == {"one.py": "resolved"}
    assert dependents(coordinator, "xml_format.py", "parse") == {"two.py": "resolved"}
