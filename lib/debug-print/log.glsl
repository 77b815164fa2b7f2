#version 450
// Each call of debugPrintfEXT appends a record: the number of its call site, and then its arguments' words.
layout(binding = BINDING) buffer PrintLog {
  uint wordsTaken;
  uint words[];
};

// A full log stops counting, so that the count cannot overflow.
uint reserve(const uint count) {
  return atomicAdd(wordsTaken, wordsTaken > CAPACITY ? 0 : count);
}

void put(const uint start, const uint offset, const uint word) {
  if (start + offset < CAPACITY) words[start + offset] = word;
}
