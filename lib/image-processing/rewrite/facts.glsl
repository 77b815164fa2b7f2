// What a driver would read from a view or a sampler. facts.ts fills one of these for each.
struct Facts {
  ivec2 filterSize;
  ivec2 filterCenter;
  bvec2 border;
  ivec2 window;
  ivec2 extent;
  int phaseBits;
  bool separable;
  int channels;
  bool unnormalized;
  // 0 to sum, 1 for the minimum, -1 for the maximum: the maximum of x is minus the minimum of -x.
  int reduction;
  bool windowMax;
};

// The array indices of the first operand's image and sampler, then the second's. The macros for the operands use it.
uvec4 elements;
