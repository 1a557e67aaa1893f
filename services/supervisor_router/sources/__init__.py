"""Sources of a LOB's definition: the configuration file, SOP files and A2A cards."""
