"""Keep others' uncommitted lines theirs when a file is moved. Pure.

The move counts as made first, of the file as HEAD has it, and their changes as built on it.
"""

from lain_server.changes.weave import Tag, Weave, amended


def has_others_work(source: Weave, removal: int, mover: str) -> bool:
    """`removal` is the revision that took the file away."""
    return any(_is_others(tag, removal, mover) for _, tag in source.runs)


def arrived(target: Weave, source: Weave, removal: int, mover: str) -> Weave:
    had = source.positions(lambda tag: tag.revision == removal)
    if source.lines_at(had) != target.live_lines or any(it.in_head for _, it in target.runs):
        return target
    changed: dict[int, Tag | None] = {}
    inserted: dict[int, list[tuple[bytes, Tag]]] = {}
    places, shift = iter(target.live), target.last_hunk
    position = target.live[0]
    for line, tag in zip(source.lines, source.tags, strict=True):
        if tag.revision == removal:
            position = next(places)
            if _is_others(tag, removal, mover):
                changed[position] = amended(
                    target.tags[position],
                    author=tag.author,
                    actor=tag.author,
                    added_turn=tag.added_turn,
                    hunk=tag.hunk and tag.hunk + shift,
                    layout=tag.layout,
                    inferred=tag.inferred,
                    saw_live=0,
                )
            position += 1
        elif _is_others(tag, removal, mover):
            gone = Tag(
                live=False,
                flips=tag.flips,
                author=mover,
                remover=tag.remover,
                actor=tag.remover,
                added_turn=target.tags[target.live[0]].added_turn,
                removed_turn=tag.removed_turn,
                replaced_by=tag.replaced_by and tag.replaced_by + shift,
                covered=True,
                carried=True,
            )
            inserted.setdefault(position, []).append((line, gone))
    weave = target.edited(changed, inserted)
    return Weave(weave.lines, weave.tags, weave.viewers, shift + source.last_hunk)


def left(source: Weave, removal: int, mover: str) -> Weave:
    turn = next(tag.removed_turn for _, tag in source.runs if tag.revision == removal)

    def retag(tag: Tag) -> Tag:
        if not _is_others(tag, removal, mover):
            return tag
        if tag.in_head:
            return amended(tag, remover=mover, removed_turn=turn, replaced_by=0, relaid=False)
        return amended(tag, covered=False, lost=0)

    return source.retagged(retag)


def _is_others(tag: Tag, removal: int, mover: str) -> bool:
    if tag.revision == removal:
        return not tag.in_head and tag.author != mover
    return tag.in_head and not tag.by_git and tag.remover != mover
