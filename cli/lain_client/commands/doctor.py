"""`lain doctor`."""

from dataclasses import asdict

import typer

from lain_client.checkup.findings import EXIT_CODES
from lain_client.here import checkout_here
from lain_client.options import AsJson
from lain_client.output import print_json
from lain_server.common.text import plain

_MARKS = {"ready": ("ok  ", "green"), "degraded": ("warn", "yellow"), "unusable": ("FAIL", "red")}


def doctor(as_json: AsJson = False) -> None:
    """Prove that lain works here. Exits 0 if ready, 1 if degraded, 2 if unusable."""
    from lain_client.checkup.examination import examine

    findings = list(examine(checkout_here()))
    verdict = max((finding.status for finding in findings), key=EXIT_CODES.__getitem__)
    if as_json:
        print_json({"status": verdict, "checks": [asdict(finding) for finding in findings]})
    else:
        for finding in findings:
            mark, colour = _MARKS[finding.status]
            typer.secho(mark, fg=colour, nl=False)
            print(f"  {finding.check:<12} {plain(finding.detail, 600)}", flush=True)
            if finding.fix:
                print(f"{'Fix:':>23} {plain(finding.fix, 600)}", flush=True)
        print(f"\nlain is {verdict}.")
    raise typer.Exit(EXIT_CODES[verdict])
