"""What each kind of component promises."""
