/* White balance: a Bradford chromatic adaptation, as one 3×3 matrix on linear RGB. */

vec3 white_balance(vec3 color, mat3 balance)
{
  return max(balance * color, 0.0);
}
