"""The sections that answer the paper: its claims, Table 2, and Figures 5 to 7."""
