// Each table lists the source pixel for every pixel along its axis.
layout(binding = 3) restrict readonly buffer Across { float at[]; } across;
layout(binding = 4) restrict readonly buffer Down { float at[]; } down;

vec4 apply(ivec2 position) {
  return source(ivec2(across.at[position.x], down.at[position.y]));
}
