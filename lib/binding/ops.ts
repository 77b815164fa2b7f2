/**
 * The commands that are frequent enough to travel as 32-bit words; native/replay.cpp reads their operands. Any other
 * command is a `Call`, whose arguments wait in a list beside the words and go through the marshaller.
 */
export const Op = {
  EnterLayout: 0,
  Call: 1,
  Barrier: 2,
  BeginRendering: 3,
  EndRendering: 4,
  BindPipeline: 5,
  WriteSet: 6,
  BindSet: 7,
  Push: 8,
  Viewport: 9,
  Scissor: 10,
  Constants: 11,
  VertexBuffer: 12,
  IndexBuffer: 13,
  Draw: 14,
  DrawIndexed: 15,
  DrawIndirect: 16,
  DrawIndexedIndirect: 17,
  Dispatch: 18,
  DispatchIndirect: 19,
  CopyBuffer: 20,
  FillBuffer: 21,
  CopyBufferToImage: 22,
  CopyImageToBuffer: 23,
  UpdateBuffer: 24,
} as const;
