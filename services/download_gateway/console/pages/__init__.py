"""A module for each section of the console. The app includes every module's `router`."""
