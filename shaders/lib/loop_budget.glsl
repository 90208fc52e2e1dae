/* The mark that a user's shader leaves in a pixel whose loops have run out of turns, and the search
 * for it. The mark is as good as black, and exact in half floats. */

#define LOOP_TILE 16
#define LOOP_STEP (-1.0 / 16777216.0)
#define LOOP_SIGNATURE (vec2(1543.0, 1697.0) * LOOP_STEP)

int loop_allowance() { return int(fx_pass.v[0].w); }

/* An old llvmpipe gives all of a shader's loops 65,535 turns together. Then each runs only once. */
bool loop_driver_gave_up()
{
  int turns = 0;
  /* Two turns, since an allowance is even. A compiler that knew so would unroll them. */
  for (int left = loop_allowance(); left > 0; left -= loop_allowance() / 2) {
    turns++;
  }
  return turns < 2;
}

/* `result`, or else the mark, with the loop's line and who has ended it in RG. */
vec4 loop_checked(vec4 result, int turns_left, int line)
{
  bool has_run_out = turns_left < 0;
  bool is_drivers_doing = loop_driver_gave_up() && !has_run_out;
  int code = 2 * line + int(is_drivers_doing);
  vec2 digits = vec2(ivec2(code % 1024, code / 1024)) + 1024.0;
  return has_run_out || is_drivers_doing ? vec4(digits * LOOP_STEP, LOOP_SIGNATURE) : result;
}

/* A marked pixel of one tile of `box`: its place, its code, and 1. Zero if there is none. */
vec4 loop_mark_in_tile(vec2 pixel, sampler2D source, vec4 box)
{
  ivec2 first = ivec2(box.xy) + LOOP_TILE * ivec2(pixel);
  ivec2 end = min(first + LOOP_TILE, ivec2(box.xy + box.zw));
  vec4 found = vec4(0.0);
  for (int y = first.y; y < end.y; y++) {
    for (int x = first.x; x < end.x; x++) {
      vec4 stored = texelFetch(source, ivec2(x, y), 0);
      if (all(equal(stored.zw, LOOP_SIGNATURE))) {
        vec2 digits = round(stored.xy / LOOP_STEP) - 1024.0;
        found = vec4(float(x), float(y), digits.x + 1024.0 * digits.y, 1.0);
      }
    }
  }
  return found;
}
