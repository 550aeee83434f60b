"""Reading typed columns from tables as people save them."""
