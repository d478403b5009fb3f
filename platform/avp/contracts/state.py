"""The marker of objects that can be saved in a model file."""


class State:
    """An object that is wholly described by its attributes.

    They may hold arrays, JSON values, tuples, lists, dicts with text keys, components, other
    states and scikit-learn estimators. Loading sets the attributes and calls no method.
    """
