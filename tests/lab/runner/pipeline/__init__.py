"""`tfmend guard` as a pipeline runs it: a fresh clone, an empty TFMEND_HOME and a remote state."""
