"""The numbers of a recording as a pool holds them: in metres, radians and seconds, with z up."""
