"""The site and the plots."""
