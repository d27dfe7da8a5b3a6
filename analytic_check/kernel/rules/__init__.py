"""One module for each kind of claim, named after it.

Each has `check(problem, statement, evidence, context)`, which returns only if the statement is true.
`kernel.wording` says a checked statement in words.
"""
