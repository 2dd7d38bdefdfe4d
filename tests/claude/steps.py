"""Tool calls for the scripted model, and what came of them."""

import json

from tests.support.scripted_claude import Call


def read(file):
    return Call("Read", {"file_path": str(file)})


def edit(file, old, new):
    return Call("Edit", {"file_path": str(file), "old_string": old, "new_string": new})


def write(file, content):
    return Call("Write", {"file_path": str(file), "content": content})


def bash(command):
    return Call("Bash", {"command": command})


def failed(run, call):
    return bool(run.result(call).get("is_error"))


def answer(run, call):
    return json.dumps(run.result(call)["content"])


def last_request(run):
    return json.dumps([each for each in run.requests if each.get("tools")][-1]["messages"])
