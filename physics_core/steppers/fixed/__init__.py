"""Steps of one length, with contacts and joints as impulses."""
