"""Questions about the code: dependents, edits, co-change, dispatch, similar code."""
