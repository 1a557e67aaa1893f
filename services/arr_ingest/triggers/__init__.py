"""Automatic imports of exports, from a drop folder and from a watched bucket."""
