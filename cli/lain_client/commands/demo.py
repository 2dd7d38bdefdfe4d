"""`lain demo`."""

import signal
import textwrap
from dataclasses import asdict

import typer

from lain_client.options import AsJson
from lain_client.output import print_json
from lain_server.common.errors import LainError


def demo(as_json: AsJson = False) -> None:
    """Watch two agents on a scratch repository. The hooks are the real ones."""
    from lain_client.tour import stage, story

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So the coordinator is stopped.
    if not as_json:
        print("Two agents, alice and bob, share a scratch repository.", flush=True)
    with stage.stage(story.FILES) as root:
        scenes = list(story.play(root))
    if as_json:
        print_json([asdict(scene) for scene in scenes])
    else:
        for number, scene in enumerate(scenes, 1):
            typer.secho(f"\n{number}. {scene.title}", bold=True)
            outcome = "edit is denied, and the model reads" if scene.denied else "model reads"
            lead = "" if scene.is_command else f"   {scene.listener}'s {outcome}:\n"
            print(f"   {scene.action}\n{lead}")
            quoted = textwrap.indent(scene.message, "     | ")
            typer.secho(quoted, fg="red" if scene.denied else "yellow")
    if surprises := [scene.title for scene in scenes if not scene.as_expected]:
        raise LainError(f"The demo did not go as it should: {'; '.join(surprises)}.")
    if not as_json:
        print("\nThe scratch repository is gone. To protect one of yours, run `lain setup` in it.")
