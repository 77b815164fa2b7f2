#include "marshal.h"

#include <array>
#include <bit>
#include <cmath>
#include <cstring>

namespace scoria {
namespace {

static_assert(std::endian::native == std::endian::little && sizeof(void*) == 8);

// Stops an object that contains itself.
constexpr unsigned maxDepth = 16;
constexpr size_t maxNameLength = 128;
constexpr uint32_t maxListLength = 1 << 20;

template <typename T>
T load(const std::byte* source, size_t size = sizeof(T)) {
  T value{};
  std::memcpy(static_cast<void*>(&value), source, size);
  return value;
}

template <typename T>
void store(std::byte* target, T value, size_t size = sizeof(T)) {
  std::memcpy(target, static_cast<const void*>(&value), size);
}

void require(bool condition, const char* problem) {
  if (!condition) throw BadArgument{"", problem};
}

// Runs `body`, and puts `name()` in front of the path of any BadArgument, so that only a failure pays for its path.
template <typename Name, typename Body>
void within(Name name, Body body) {
  try {
    body();
  } catch (BadArgument& failure) {
    failure.path.insert(0, name());
    throw;
  }
}

template <typename Body>
void forEachElement(Napi::Array array, uint32_t length, Body body) {
  for (uint32_t i = 0; i < length; i++) {
    within([i] { return "[" + std::to_string(i) + "]"; }, [&] { body(array.Get(i), i); });
  }
}

Napi::Array ownKeys(Napi::Object object) {
  const auto filter = static_cast<napi_key_filter>(napi_key_enumerable | napi_key_skip_symbols);
  napi_value keys = nullptr;
  const napi_status status =
      napi_get_all_property_names(object.Env(), object, napi_key_own_only, filter, napi_key_numbers_to_strings, &keys);
  if (status != napi_ok) throw Napi::Error::New(object.Env());
  return {object.Env(), keys};
}

uint64_t constantNamed(Napi::Value name) {
  const Constant* constant = name.IsString() ? findByName(constants, name.ToString().Utf8Value()) : nullptr;
  require(constant != nullptr, "expected a number or the name of a Vulkan constant");
  return constant->value;
}

uint64_t toInteger(Napi::Value value) {
  if (value.IsNumber()) {
    const double number = value.As<Napi::Number>().DoubleValue();
    require(number == std::trunc(number) && std::abs(number) < 0x1p63, "expected an integer");
    return static_cast<uint64_t>(static_cast<int64_t>(number));
  }
  bool lossless = false;
  if (value.IsBigInt()) return value.As<Napi::BigInt>().Uint64Value(&lossless);
  if (!value.IsArray()) return constantNamed(value);
  uint64_t flags = 0;
  const auto names = value.As<Napi::Array>();
  forEachElement(names, names.Length(), [&](Napi::Value name, uint32_t) { flags |= constantNamed(name); });
  return flags;
}

uint64_t lengthOf(const Layout& layout, const Field& list, const std::byte* owner) {
  if (list.countField < 0) return list.fixedLength;
  const Field& count = layout.fields[list.countField];
  const std::byte* source = owner + count.offset;
  if (count.kind == Kind::Struct) return load<uint32_t>(load<const std::byte*>(source) + list.countOffset);
  return load<uint64_t>(count.isPointer ? load<const std::byte*>(source) : source, count.elementSize);
}

}  // namespace

std::span<std::byte> bytesOf(Napi::Value typedArray) {
  require(typedArray.IsTypedArray(), "expected a typed array");
  void* data = nullptr;
  size_t length = 0;
  napi_get_typedarray_info(typedArray.Env(), typedArray, nullptr, &length, &data, nullptr, nullptr);
  return {static_cast<std::byte*>(data), length * typedArray.As<Napi::TypedArray>().ElementSize()};
}

std::byte* Marshaller::allocate(size_t size) {
  return static_cast<std::byte*>(std::memset(arena_.allocate(size + 1, alignof(uint64_t)), 0, size + 1));
}

std::byte* Marshaller::allocateElements(const Field& field, size_t count) {
  std::byte* elements = allocate(count * field.elementSize);
  if (field.kind == Kind::Struct && structs[field.type].sType >= 0) {
    for (size_t i = 0; i < count; i++) store(elements + i * field.elementSize, structs[field.type].sType);
  }
  return elements;
}

std::byte* Marshaller::build(const Layout& layout, Napi::Value value) {
  std::byte* target = allocate(layout.size);
  writeStruct(layout, value, target);
  return target;
}

void Marshaller::writeStruct(const Layout& layout, Napi::Value value, std::byte* target) {
  require(value.IsObject() && !value.IsArray(), "expected an object");
  require(++depth_ < maxDepth, "nested too deeply");
  if (layout.sType >= 0) store(target, layout.sType);
  const auto object = value.As<Napi::Object>();
  const Napi::Array keys = ownKeys(object);
  std::array<char, maxNameLength> buffer{};
  for (uint32_t i = 0, length = keys.Length(); i < length; i++) {
    const Napi::Value key = keys.Get(i);
    size_t nameLength = 0;
    napi_get_value_string_latin1(key.Env(), key, buffer.data(), buffer.size(), &nameLength);
    const std::string_view name(buffer.data(), nameLength);
    const auto path = [name] { return "." + std::string(name); };
    const Napi::Value member = object.Get(key);
    if (member.IsUndefined() || name == "sType") continue;
    const auto field = std::ranges::find_if(layout.fields, [&](const Field& each) { return name == each.name; });
    if (field == layout.fields.end()) throw BadArgument{path(), std::string(layout.name) + " has no such field"};
    within(path, [&] { writeField(layout, *field, member, target); });
  }
  depth_--;
}

void Marshaller::writeField(const Layout& layout, const Field& field, Napi::Value value, std::byte* owner) {
  std::byte* target = owner + field.offset;
  if (field.kind == Kind::Chain) {
    writeChain(value, target);
  } else if (field.isList) {
    const size_t length = field.isIndirect ? writePointers(field, value, target) : writeList(field, value, target);
    if (field.countField < 0) return;
    const Field& count = layout.fields[field.countField];
    if (!count.isPointer) store(owner + count.offset, length, count.elementSize);
  } else if (field.isPointer && field.kind != Kind::Text && field.kind != Kind::Opaque) {
    std::byte* element = allocate(field.elementSize);
    store(target, element);
    writeElement(field, value, element);
  } else {
    writeElement(field, value, target);
  }
}

size_t Marshaller::writeList(const Field& field, Napi::Value value, std::byte* target) {
  if (value.IsTypedArray() && field.isPointer && (field.kind == Kind::Bytes || field.kind == Kind::Unsigned)) {
    const auto bytes = bytesOf(value);
    std::byte* copy = allocate(bytes.size());
    std::copy_n(bytes.data(), bytes.size(), copy);
    store(target, copy);
    return bytes.size() / field.elementSize;
  }
  require(value.IsArray(), "expected an array");
  const auto array = value.As<Napi::Array>();
  const uint32_t length = array.Length();
  require(length <= (field.isPointer ? maxListLength : field.fixedLength), "the array is too long");
  const size_t stride = field.kind == Kind::Text ? sizeof(char*) : field.elementSize;
  std::byte* elements = field.isPointer ? allocate(length * stride) : target;
  if (field.isPointer) store(target, length > 0 ? elements : nullptr);
  forEachElement(array, length,
                 [&](Napi::Value each, uint32_t i) { writeElement(field, each, elements + i * stride); });
  return length;
}

size_t Marshaller::writePointers(const Field& field, Napi::Value value, std::byte* target) {
  require(value.IsArray(), "expected an array of arrays");
  const auto lists = value.As<Napi::Array>();
  const uint32_t length = lists.Length();
  require(length <= maxListLength, "the array is too long");
  std::byte* pointers = allocate(length * sizeof(void*));
  store(target, pointers);
  forEachElement(lists, length,
                 [&](Napi::Value list, uint32_t i) { writeList(field, list, pointers + i * sizeof(void*)); });
  return length;
}

void Marshaller::writeElement(const Field& field, Napi::Value value, std::byte* target) {
  switch (field.kind) {
    case Kind::Struct:
      return writeStruct(structs[field.type], value, target);
    case Kind::Handle:
      return store(target,
                   handles_.get(static_cast<uint32_t>(toInteger(value)), static_cast<VkObjectType>(field.type)));
    case Kind::Bool:
      require(value.IsBoolean(), "expected true or false");
      return store<VkBool32>(target, value.As<Napi::Boolean>().Value() ? VK_TRUE : VK_FALSE);
    case Kind::Float:
      require(value.IsNumber(), "expected a number");
      if (field.elementSize == sizeof(float)) return store(target, value.As<Napi::Number>().FloatValue());
      return store(target, value.As<Napi::Number>().DoubleValue());
    case Kind::Text: {
      require(value.IsString(), "expected a string");
      const std::string text = value.As<Napi::String>();
      require(field.isPointer || text.size() < field.fixedLength, "the string is too long");
      std::byte* characters = field.isPointer ? allocate(text.size()) : target;
      std::memcpy(characters, text.data(), text.size());
      if (field.isPointer) store(target, characters);
      return;
    }
    case Kind::Opaque:
      require(value.IsExternal(), "this field cannot be set from JavaScript");
      return store(target, value.As<Napi::External<void>>().Data());
    default:
      return store(target, toInteger(value), field.elementSize);
  }
}

void Marshaller::writeChain(Napi::Value value, std::byte* target) {
  require(value.IsArray(), "expected an array of structs");
  const auto links = value.As<Napi::Array>();
  forEachElement(links, links.Length(), [&](Napi::Value link, uint32_t) {
    require(link.IsObject(), "expected an object");
    const Layout* layout = findByName(structs, link.As<Napi::Object>().Get("sType").ToString().Utf8Value());
    if (layout == nullptr || layout->sType < 0) throw BadArgument{".sType", "expected the name of a Vulkan struct"};
    store(target, build(*layout, link));
    while (auto* next = load<std::byte*>(target)) target = next + offsetof(VkBaseOutStructure, pNext);
  });
}

VkResult Marshaller::invoke(const Command& command, PFN_vkVoidFunction function, std::byte* arguments) {
  for (const Field& field : command.fields) {
    if (!field.isOutput || !field.isPointer || load<std::byte*>(arguments + field.offset) != nullptr) continue;
    const bool counted = field.countField >= 0;
    if (counted && command.fields[field.countField].isOutput) check(command.name, command.call(function, arguments));
    store(arguments + field.offset, allocateElements(field, counted ? lengthOf(command, field, arguments) : 1));
  }
  return check(command.name, command.call(function, arguments));
}

Napi::Object Marshaller::outputs(Napi::Env env, const Command& command, const std::byte* arguments) {
  auto object = Napi::Object::New(env);
  for (const Field& field : command.fields) {
    if (field.isOutput) object.Set(field.name, readField(env, command, field, arguments));
  }
  return object;
}

// The fields of a whole pNext chain go into one object. Where two structs share a name, it means the same in both.
Napi::Object Marshaller::readStruct(Napi::Env env, const Layout& layout, const std::byte* source) {
  const auto* next = layout.sType < 0 ? nullptr : reinterpret_cast<const VkBaseInStructure*>(source)->pNext;
  auto object = next == nullptr ? Napi::Object::New(env)
                                : readStruct(env, *std::ranges::find(structs, next->sType, &Layout::sType),
                                             reinterpret_cast<const std::byte*>(next));
  for (const Field& field : layout.fields) {
    if (!field.isPointer) object.Set(field.name, readField(env, layout, field, source));
  }
  return object;
}

Napi::Value Marshaller::readField(Napi::Env env, const Layout& layout, const Field& field, const std::byte* owner) {
  const std::byte* source = field.isPointer ? load<const std::byte*>(owner + field.offset) : owner + field.offset;
  if (!field.isList) return readElement(env, field, source);
  const uint64_t length = lengthOf(layout, field, owner);
  if (field.kind == Kind::Bytes) return Napi::Buffer<std::byte>::Copy(env, source, length);
  auto array = Napi::Array::New(env);
  for (uint32_t i = 0; i < length; i++) array.Set(i, readElement(env, field, source + size_t{i} * field.elementSize));
  return array;
}

Napi::Value Marshaller::readElement(Napi::Env env, const Field& field, const std::byte* source) {
  const auto number = [env](auto value) { return Napi::Number::New(env, static_cast<double>(value)); };
  switch (field.kind) {
    case Kind::Struct:
      return readStruct(env, structs[field.type], source);
    case Kind::Handle:
      return number(handles_.add({.value = load<void*>(source), .type = static_cast<VkObjectType>(field.type)}));
    case Kind::Bool:
      return Napi::Boolean::New(env, load<VkBool32>(source) != VK_FALSE);
    case Kind::Float:
      return field.elementSize == sizeof(float) ? number(load<float>(source)) : number(load<double>(source));
    case Kind::Text:
      return Napi::String::New(env, reinterpret_cast<const char*>(source));
    case Kind::BigInt:
      return Napi::BigInt::New(env, load<uint64_t>(source));
    case Kind::Signed:
      return field.elementSize == sizeof(int64_t) ? number(load<int64_t>(source)) : number(load<int32_t>(source));
    case Kind::Unsigned:
      return number(load<uint64_t>(source, field.elementSize));
    default:
      return env.Undefined();
  }
}

}  // namespace scoria
