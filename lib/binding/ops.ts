/**
 * The commands that are frequent enough to travel as 32-bit words; native/replay.cpp reads their operands. Any other
 * command is a `Call`, whose arguments wait in a list beside the words and go through the marshaller.
 */
export enum Op {
  EnterLayout,
  Call,
  Barrier,
  BeginRendering,
  EndRendering,
  BindPipeline,
  WriteSet,
  UseSets,
  BindSet,
  Push,
  Viewport,
  Scissor,
  Constants,
  VertexBuffer,
  IndexBuffer,
  Draw,
  DrawIndexed,
  DrawIndirect,
  DrawIndexedIndirect,
  Dispatch,
  DispatchIndirect,
  CopyBuffer,
  FillBuffer,
  CopyBufferToImage,
  CopyImageToBuffer,
  UpdateBuffer,
}
