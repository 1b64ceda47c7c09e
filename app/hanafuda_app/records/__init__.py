"""Files of match records: saving a match while it is played, reading one back, and importing people's."""
