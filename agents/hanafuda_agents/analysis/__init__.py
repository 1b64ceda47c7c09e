"""Questions about play: advice on a move, reviews, playouts and estimates. See docs/reference/analysis.md."""
