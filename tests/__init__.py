"""A package, so that it is found before the `tests` package that Ciw installs."""
