#version 450
layout(binding = BINDING) buffer LoopAlarm { uint loopWasCut; };

// The bound comes from memory, so that the compiler cannot unroll the loop.
void checkLoops() {
  const uint wanted = 2 + loopWasCut;
  uint turns = 0;
  while (turns < wanted) turns++;
  if (turns < wanted) loopWasCut = 1;
}
