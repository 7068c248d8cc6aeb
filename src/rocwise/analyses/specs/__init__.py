"""One module for each analysis. `registry` lists them."""
