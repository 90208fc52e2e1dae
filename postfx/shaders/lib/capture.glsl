/* Between the geometry pass or a viewport's buffers, and a frame's inputs. */

float surface_depth(vec2 pixel, sampler2D surface)
{
  vec4 normal_and_depth = texelFetch(surface, ivec2(pixel), 0);
  return all(equal(normal_and_depth, vec4(0.0))) ? FAR : normal_and_depth.a;
}

/* `row`: the projection's z scale and z offset, and whether it is orthographic. */
float linear_depth(vec2 pixel, sampler2D window_depth, vec3 row)
{
  float stored = texelFetch(window_depth, ivec2(pixel), 0).r;
  float clip = stored * 2.0 - 1.0;
  return stored >= 1.0 ? FAR : (row.z > 0.0 ? (row.y - clip) / row.x : row.y / (clip + row.x));
}
