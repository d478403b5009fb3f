"""avp: experiments on classifying vocal behaviour from audio and faces.

``__init__.pyi`` lists the public API. Each name is imported on first use, to keep commands quick.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
