"""Finding programs from examples, by enumerating small terms and deducing from what is wanted.

From the top down:

    deducer              all this as a part of a search, which pauses, saves and counts it
    programs             from terms to the problem's programs, and back
    rounds               attempts at one output, of growing effort
    solving              one task, which is a goal on some rows, by banks on samples of those
    exhausting           proofs that no small program is an answer
    refilling            improving a term a part at a time
    deduction, rules/    turning a goal into an answer, or into smaller goals
    bank, entries        the distinct terms on some rows: in Python, and in kernels
    probes, productions  the rows for the bodies of lambdas; the ways to make a term
    rows, heap           columns of stored values, and the scorer's entry that makes them
    language, constants  the primitives and leaves of one branch; constants that are worked out
"""
