"""What the wearer looks at: the fixation semantics of Liao, Zhao, Zhang and Dong (2022), section 3.3."""
