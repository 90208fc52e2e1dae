/* The 3×3 kernel of an à-trous filter, which spaces its taps further apart in each step. */

/* The offsets row by row, for an `index` from 0 to 8. The center is 4. */
ivec2 neighbor(int index) { return ivec2(index % 3 - 1, index / 3 - 1); }

/* (1, 2, 1) along each axis. The nine weights add up to 16. */
float tent_weight(ivec2 offset) { return float((2 - abs(offset.x)) * (2 - abs(offset.y))); }
