// status: fragment
COLOUR(red)
COLOUR(green)
