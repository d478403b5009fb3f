"""Every built-in component, and the shipped recipes. They use only the public API of avp."""
