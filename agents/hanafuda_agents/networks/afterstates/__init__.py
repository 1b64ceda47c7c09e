"""The `afterstates` network, which judges each legal action by the position that it leads to.

An afterstate is a row of codes. `layers` sums the codes' embeddings and runs dense layers on the sum. Their
output is a forecast: a probability for each outcome of the round. `equity` has what each outcome is worth
in the match, and `forecasts` turns the two into values and a policy. `kernels` runs all that for many
decisions, `torch_form` states it again for GPUs, and `network` wraps both as a torch module.
"""
