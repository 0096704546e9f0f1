"""Every public function and command, on small, usual and awkward inputs, beside its peers."""
