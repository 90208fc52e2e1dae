/* The shape of a lens's aperture: a regular polygon, or a circle. */

/* The radius of the aperture that just reaches `offset`. An edge's middle faces `rotation`, as in
 * Cycles. Under 3 blades it is round. */
float aperture_radius(vec2 offset, int blades, float rotation)
{
  if (blades < 3) {
    return length(offset);
  }
  float sector = TAU / float(blades);
  float turn = mod(safe_atan(offset.y, offset.x) - rotation + 0.5 * sector, sector) - 0.5 * sector;
  return length(offset) * cos(turn) / cos(0.5 * sector);
}
