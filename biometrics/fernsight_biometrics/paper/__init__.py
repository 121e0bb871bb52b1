"""The method of Liao, Zhao, Zhang and Dong (2022), Sensors 22, 2949: five feature sets and a random forest."""
