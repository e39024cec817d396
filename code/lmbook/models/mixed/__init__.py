"""Mixed models: ``lmer`` and ``glmer``, with lme4's and lmerTest's answers.

The engine works on plain arrays, and each of its modules opens with its mathematics:

- ``layout`` whitens the random-effect columns and orders the effects for elimination.
- ``elimination`` factorises, solves and inverts I + Λ'Z'WZΛ in that order.
- ``normal`` and ``laplace`` turn that into a criterion with an exact gradient.
- ``search`` minimises either one, and checks the minimum; ``starts`` says where else to look.

The rest joins it to formulas and tables: ``guards`` refuses designs that have no sound fit,
``model`` tells the tables what they need, ``linear`` and ``generalized`` add what is particular to
each fitter, ``contrasts`` states lmerTest's hypotheses, ``result`` is what the reader holds, and
``fitting`` has the two public functions.
"""
