#include "replay.h"

#include <cstring>
#include <forward_list>

namespace scoria {
namespace {

#define RECORD(name, ...) VK_FUNCTION(context_, name)(commandBuffer_ __VA_OPT__(, ) __VA_ARGS__)

class Replay {
 public:
  Replay(Context& context, VkCommandBuffer commandBuffer, SetTable& table, const Commands& commands)
      : context_(context),
        commandBuffer_(commandBuffer),
        imageLayout_(context.imageLayout),
        table_(table),
        next_(commands.words.data()),
        end_(next_ + commands.words.size()),
        calls_(commands.calls) {}

  void run() {
    while (next_ < end_) step(static_cast<Op>(word()));
  }

 private:
  const uint32_t* take(size_t count) {
    if (count > static_cast<size_t>(end_ - next_)) [[unlikely]]
      throw BadArgument{"", "the command stream is cut short"};
    return std::exchange(next_, next_ + count);
  }

  template <typename T>
  T read() {
    T value;
    std::memcpy(&value, take(sizeof(T) / sizeof(uint32_t)), sizeof(T));
    return value;
  }

  uint32_t word() { return *take(1); }
  VkBuffer buffer() { return context_.handles.get<VkBuffer>(word(), VK_OBJECT_TYPE_BUFFER); }
  VkBufferView bufferView() { return context_.handles.get<VkBufferView>(word(), VK_OBJECT_TYPE_BUFFER_VIEW); }
  VkImage image() { return context_.handles.get<VkImage>(word(), VK_OBJECT_TYPE_IMAGE); }
  VkImageView view() { return context_.handles.get<VkImageView>(word(), VK_OBJECT_TYPE_IMAGE_VIEW); }
  VkDescriptorSet set() { return context_.handles.get<VkDescriptorSet>(word(), VK_OBJECT_TYPE_DESCRIPTOR_SET); }
  const Call& nextCall() { return calls_.at(callsTaken_++); }

  void step(Op op) {
    switch (op) {
      case Op::EnterLayout:
        return enterLayout();
      case Op::Call:
        return call();
      case Op::Barrier:
        return barrier();
      case Op::BeginRendering:
        return beginRendering();
      case Op::EndRendering:
        return RECORD(vkCmdEndRendering);
      case Op::BindPipeline:
        return bindPipeline();
      case Op::WriteSet:
        return writeSet();
      case Op::UseSets:
        table_.resize(word());
        for (auto& each : table_) each = set();
        return;
      case Op::BindSet: {
        const uint32_t* head = take(3);
        return RECORD(vkCmdBindDescriptorSets, bindPoint_, layout_, head[0], 1, &table_.at(head[1]), head[2],
                      take(head[2]));
      }
      case Op::Push: {
        const uint32_t count = word();
        return RECORD(vkCmdPushConstants, layout_, pushStages_, 0, count * sizeof(uint32_t), take(count));
      }
      case Op::Viewport: {
        const uint32_t index = word();
        const auto viewport = read<VkViewport>();
        return RECORD(vkCmdSetViewport, index, 1, &viewport);
      }
      case Op::Scissor: {
        const uint32_t index = word();
        const auto scissor = read<VkRect2D>();
        return RECORD(vkCmdSetScissor, index, 1, &scissor);
      }
      case Op::Constants:
        RECORD(vkCmdSetStencilReference, VK_STENCIL_FACE_FRONT_AND_BACK, word());
        return RECORD(vkCmdSetBlendConstants, read<std::array<float, 4>>().data());
      case Op::Draw: {
        const uint32_t* args = take(4);
        return RECORD(vkCmdDraw, args[0], args[1], args[2], args[3]);
      }
      case Op::DrawIndexed: {
        const uint32_t* args = take(5);
        return RECORD(vkCmdDrawIndexed, args[0], args[1], args[2], static_cast<int32_t>(args[3]), args[4]);
      }
      case Op::DrawMeshTasks: {
        const uint32_t* groups = take(3);
        return RECORD(vkCmdDrawMeshTasksEXT, groups[0], groups[1], groups[2]);
      }
      case Op::Skip:
        take(word());
        return;
      case Op::Dispatch: {
        const uint32_t* groups = take(3);
        return RECORD(vkCmdDispatch, groups[0], groups[1], groups[2]);
      }
      default:
        return stepOnBuffer(op);
    }
  }

  // These all start with a buffer and an offset into it.
  void stepOnBuffer(Op op) {
    VkBuffer subject = buffer();
    const auto offset = read<VkDeviceSize>();
    switch (op) {
      case Op::VertexBuffer:
        return RECORD(vkCmdBindVertexBuffers, word(), 1, &subject, &offset);
      case Op::IndexBuffer:
        return RECORD(vkCmdBindIndexBuffer, subject, offset, read<VkIndexType>());
      case Op::DrawIndirect:
        return RECORD(vkCmdDrawIndirect, subject, offset, word(), sizeof(VkDrawIndirectCommand));
      case Op::DrawIndexedIndirect:
        return RECORD(vkCmdDrawIndexedIndirect, subject, offset, word(), sizeof(VkDrawIndexedIndirectCommand));
      case Op::DrawMeshTasksIndirect:
        return RECORD(vkCmdDrawMeshTasksIndirectEXT, subject, offset, word(),
                      sizeof(VkDrawMeshTasksIndirectCommandEXT));
      case Op::DispatchIndirect:
        return RECORD(vkCmdDispatchIndirect, subject, offset);
      case Op::FillBuffer: {
        const auto size = read<VkDeviceSize>();
        return RECORD(vkCmdFillBuffer, subject, offset, size, word());
      }
      case Op::UpdateBuffer: {
        const uint32_t count = word();
        return RECORD(vkCmdUpdateBuffer, subject, offset, count * sizeof(uint32_t), take(count));
      }
      case Op::CopyBuffer: {
        VkBuffer target = buffer();
        const VkBufferCopy region{offset, read<VkDeviceSize>(), read<VkDeviceSize>()};
        return RECORD(vkCmdCopyBuffer, subject, target, 1, &region);
      }
      case Op::CopyBufferToImage:
      case Op::CopyImageToBuffer: {
        VkImage other = image();
        const VkBufferImageCopy region{
            offset, 0, 0, read<VkImageSubresourceLayers>(), read<VkOffset3D>(), read<VkExtent3D>()};
        if (op == Op::CopyBufferToImage)
          return RECORD(vkCmdCopyBufferToImage, subject, other, imageLayout_, 1, &region);
        return RECORD(vkCmdCopyImageToBuffer, other, imageLayout_, subject, 1, &region);
      }
      default:
        throw BadArgument{"", "unknown operation in the command stream"};
    }
  }

  void call() {
    const Call& call = nextCall();
    *reinterpret_cast<VkCommandBuffer*>(call.arguments) = commandBuffer_;
    call.command->call(context_.function(call.id()), call.arguments);
  }

  void barrier() {
    const auto [srcStages, srcAccess, dstStages, dstAccess] = read<std::array<uint32_t, 4>>();
    const VkMemoryBarrier memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, srcAccess, dstAccess};
    // A slot that needed no barrier has no stages.
    if (srcStages != 0) RECORD(vkCmdPipelineBarrier, srcStages, dstStages, 0, 1, &memory, 0, nullptr, 0, nullptr);
  }

  void enterLayout() {
    std::vector<VkImageMemoryBarrier> barriers(word());
    for (auto& barrier : barriers) {
      barrier = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                 .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                 .newLayout = imageLayout_,
                 .image = image(),
                 .subresourceRange = {word(), 0, VK_REMAINING_MIP_LEVELS, 0, VK_REMAINING_ARRAY_LAYERS}};
    }
    RECORD(vkCmdPipelineBarrier, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, nullptr,
           0, nullptr, barriers.size(), barriers.data());
  }

  void beginRendering() {
    const VkRenderingFlags flags = word();
    const auto extent = read<VkExtent2D>();
    const uint32_t layers = word();
    const uint32_t viewMask = word();
    const uint32_t colorCount = word();
    const bool chained = word() != 0;
    // The colour attachments, then depth, then stencil; an absent one has no view.
    attachments_.clear();
    for (uint32_t i = 0; i < colorCount + 2; i++) {
      attachments_.push_back({VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO, nullptr, view(), imageLayout_,
                              read<VkResolveModeFlagBits>(), view(), imageLayout_, read<VkAttachmentLoadOp>(),
                              read<VkAttachmentStoreOp>(), read<VkClearValue>()});
    }
    // The call's parameters are the command buffer and a VkRenderingInfo.
    const void* chain = chained ? reinterpret_cast<const VkRenderingInfo**>(nextCall().arguments)[1]->pNext : nullptr;
    const VkRenderingInfo info{VK_STRUCTURE_TYPE_RENDERING_INFO,
                               chain,
                               flags,
                               {{0, 0}, extent},
                               layers,
                               viewMask,
                               colorCount,
                               attachments_.data(),
                               &attachments_[colorCount],
                               &attachments_[colorCount + 1]};
    RECORD(vkCmdBeginRendering, &info);
  }

  void bindPipeline() {
    auto* pipeline = context_.handles.get<VkPipeline>(word(), VK_OBJECT_TYPE_PIPELINE);
    layout_ = context_.handles.get<VkPipelineLayout>(word(), VK_OBJECT_TYPE_PIPELINE_LAYOUT);
    bindPoint_ = read<VkPipelineBindPoint>();
    pushStages_ = word();
    RECORD(vkCmdBindPipeline, bindPoint_, pipeline);
  }

  // Each write gives one descriptor to a run of array elements.
  void writeSet() {
    VkDescriptorSet target = set();
    writes_.resize(word());
    images_.clear();
    texels_.clear();
    buffers_.clear();
    std::forward_list<std::pair<VkAccelerationStructureKHR, VkWriteDescriptorSetAccelerationStructureKHR>> structures;
    for (auto& write : writes_) {
      const auto [binding, element, count, type] = read<std::array<uint32_t, 4>>();
      write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, target, binding, element, count,
               static_cast<VkDescriptorType>(type)};
      auto* sampler = context_.handles.get<VkSampler>(word(), VK_OBJECT_TYPE_SAMPLER);
      const bool ofTexels =
          type == VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER || type == VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER;
      images_.insert(images_.end(), count, {sampler, ofTexels ? VK_NULL_HANDLE : view(), imageLayout_});
      texels_.insert(texels_.end(), count, ofTexels ? bufferView() : VK_NULL_HANDLE);
      if (type == VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR) {
        auto& [structure, link] = structures.emplace_front();
        structure = context_.handles.get<VkAccelerationStructureKHR>(word(), VK_OBJECT_TYPE_ACCELERATION_STRUCTURE_KHR);
        link = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR, nullptr, 1, &structure};
        write.pNext = &link;
        buffers_.push_back({VK_NULL_HANDLE, read<VkDeviceSize>(), read<VkDeviceSize>()});
        continue;
      }
      buffers_.insert(buffers_.end(), count, {buffer(), read<VkDeviceSize>(), read<VkDeviceSize>()});
    }
    for (size_t first = 0; auto& write : writes_) {
      write.pImageInfo = &images_[first];
      write.pTexelBufferView = &texels_[first];
      write.pBufferInfo = &buffers_[first];
      first += write.descriptorCount;
    }
    VK_FUNCTION(context_, vkUpdateDescriptorSets)(context_.device, writes_.size(), writes_.data(), 0, nullptr);
  }

  Context& context_;
  VkCommandBuffer commandBuffer_;
  VkImageLayout imageLayout_;
  SetTable& table_;
  const uint32_t* next_;
  const uint32_t* end_;
  const std::vector<Call>& calls_;
  uint32_t callsTaken_ = 0;
  VkPipelineLayout layout_ = VK_NULL_HANDLE;
  VkPipelineBindPoint bindPoint_ = VK_PIPELINE_BIND_POINT_GRAPHICS;
  VkShaderStageFlags pushStages_ = 0;
  std::vector<VkRenderingAttachmentInfo> attachments_;
  std::vector<VkDescriptorImageInfo> images_;
  std::vector<VkBufferView> texels_;
  std::vector<VkDescriptorBufferInfo> buffers_;
  std::vector<VkWriteDescriptorSet> writes_;
};

}  // namespace

Commands::Commands(Context& context, Marshaller& marshaller, Napi::Object stream) {
  const auto array = stream.Get("words").As<Napi::Uint32Array>();
  words = {array.Data(),
           std::min<size_t>(stream.Get("length").As<Napi::Number>().Uint32Value(), array.ElementLength())};
  const auto pairs = stream.Get("calls").As<Napi::Array>();
  for (uint32_t i = 0, length = pairs.Length(); i < length; i += 2) {
    const Napi::HandleScope scope(stream.Env());
    calls.push_back(context.prepare(marshaller, pairs.Get(i), pairs.Get(i + 1)));
  }
}

std::vector<Commands> readStreams(Context& context, Marshaller& marshaller, Napi::Array streams) {
  std::vector<Commands> list;
  for (uint32_t i = 0, length = streams.Length(); i < length; i++) {
    list.emplace_back(context, marshaller, streams.Get(i).As<Napi::Object>());
  }
  return list;
}

void replay(Context& context, VkCommandBuffer commandBuffer, SetTable& table, const Commands& commands) {
  Replay(context, commandBuffer, table, commands).run();
}

}  // namespace scoria
