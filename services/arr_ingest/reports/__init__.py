"""The OPERA reports that jobs read: an interface, and a package for each report."""
