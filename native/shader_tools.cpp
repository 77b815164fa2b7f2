#include "shader_tools.h"

#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include <algorithm>
#include <map>
#include <spirv-tools/libspirv.hpp>
#include <spirv-tools/optimizer.hpp>
#include <string>
#include <vector>

#include "jobs.h"

namespace scoria {
namespace {

// `code` is empty after a failure, which `log` explains.
struct Output {
  std::vector<uint32_t> code;
  std::string log;
  bool valid = false;
};

Napi::Value runTool(Napi::Env env, std::function<Output()> tool) {
  return compilerJobs(env).run(env, [tool = std::move(tool)]() -> Finish {
    return [output = tool()](Napi::Env env) -> Napi::Value {
      auto result = Napi::Object::New(env);
      result.Set("log", output.log);
      result.Set("valid", output.valid);
      if (!output.code.empty()) {
        auto code = Napi::Uint32Array::New(env, output.code.size());
        std::ranges::copy(output.code, code.Data());
        result.Set("code", code);
      }
      return result;
    };
  });
}

std::string textOf(const Napi::Value& value) { return value.As<Napi::String>().Utf8Value(); }
uint32_t numberOf(const Napi::Value& value) { return value.As<Napi::Number>().Uint32Value(); }

template <typename Read>
auto listOf(const Napi::Value& value, Read read) {
  const auto array = value.As<Napi::Array>();
  std::vector<decltype(read(value))> list;
  list.reserve(array.Length());
  for (uint32_t i = 0; i < array.Length(); i++) list.push_back(read(array.Get(i)));
  return list;
}

struct SourceFile {
  std::string text;
  bool once;
};

struct GlslJob {
  EShLanguage stage;
  glslang::EShTargetLanguageVersion spirvVersion;
  bool keepUncalled;
  std::string preamble;
  std::map<std::string, SourceFile> files;
  std::map<std::string, std::string> includes;
  size_t maxIncludeDepth;
  size_t maxBytes;
};

GlslJob readGlslJob(const Napi::Object& request) {
  GlslJob job{
      .stage = static_cast<EShLanguage>(std::min<uint32_t>(numberOf(request.Get("stage")), EShLangMesh)),
      .spirvVersion = static_cast<glslang::EShTargetLanguageVersion>(numberOf(request.Get("spirvVersion"))),
      .keepUncalled = request.Get("keepUncalled").ToBoolean(),
      .preamble = textOf(request.Get("preamble")),
      .files = {},
      .includes = {},
      .maxIncludeDepth = numberOf(request.Get("maxIncludeDepth")),
      .maxBytes = numberOf(request.Get("maxBytes")),
  };
  for (const auto& [name, value] : request.Get("files").As<Napi::Object>()) {
    const auto file = static_cast<Napi::Value>(value).As<Napi::Object>();
    job.files[textOf(name)] = {textOf(file.Get("text")), file.Get("once").ToBoolean()};
  }
  for (const auto& [directive, target] : request.Get("includes").As<Napi::Object>()) {
    job.includes[textOf(directive)] = textOf(target);
  }
  return job;
}

// Serves `#include` from the job's tables; TypeScript has already found and read the files.
class TableIncluder : public glslang::TShader::Includer {
 public:
  explicit TableIncluder(const GlslJob& job) : job_(job) {}

  IncludeResult* includeLocal(const char* header, const char* includer, size_t depth) override {
    return include(std::string(includer) + '"' + header, depth);
  }

  // glslang also comes here after a quoted include has failed, and reports only this answer.
  IncludeResult* includeSystem(const char* header, const char* includer, size_t depth) override {
    return problem_.empty() ? include(std::string(includer) + '<' + header, depth) : refuse(problem_);
  }

  void releaseInclude(IncludeResult* result) override { delete result; }

 private:
  IncludeResult* include(const std::string& directive, size_t depth) {
    const auto target = job_.includes.find(directive);
    if (target == job_.includes.end()) return refuse("write the directive on one line, with no comment inside it");
    const auto found = job_.files.find(target->second);
    if (found == job_.files.end()) return refuse(target->second);
    const auto& [name, file] = *found;
    const size_t size = uses_[name]++ > 0 && file.once ? 0 : file.text.size();
    bytes_ += size + directive.size();
    if (depth > job_.maxIncludeDepth) {
      return refuse("includes nest deeper than the limit of " + std::to_string(job_.maxIncludeDepth));
    }
    if (bytes_ > job_.maxBytes) {
      return refuse("the included text is past the limit of " + std::to_string(job_.maxBytes) + " bytes");
    }
    return new IncludeResult(name, file.text.data(), size, nullptr);
  }

  IncludeResult* refuse(const std::string& problem) {
    problem_ = problem;
    return new IncludeResult("", problem_.data(), problem_.size(), nullptr);
  }

  const GlslJob& job_;
  std::map<std::string, size_t> uses_;
  std::string problem_;
  size_t bytes_ = 0;
};

spvtools::MessageConsumer appendTo(std::string& log) {
  return [&log](spv_message_level_t level, const char*, const spv_position_t&, const char* message) {
    if (level <= SPV_MSG_ERROR) log.append(message).append("\n");
  };
}

void validate(Output& output) {
  spvtools::SpirvTools tools(SPV_ENV_VULKAN_1_3);
  spvtools::ValidatorOptions options;
  options.SetScalarBlockLayout(true);
  options.SetFriendlyNames(false);
  output.valid = tools.Validate(output.code.data(), output.code.size(), options);
  if (output.valid) return;
  // Naming the ids is slow, and only a message needs it.
  options.SetFriendlyNames(true);
  tools.SetMessageConsumer(appendTo(output.log));
  output.valid = tools.Validate(output.code.data(), output.code.size(), options);
}

Output compile(const GlslJob& job) {
  // Never finalized: glslang's tables of built-ins, which take most of a cold compile, then stay for the process.
  [[maybe_unused]] static const bool initialized = glslang::InitializeProcess();

  const auto& [name, root] = *job.files.find("@0");
  const char* text = root.text.data();
  const char* label = name.c_str();
  const int length = static_cast<int>(root.text.size());
  constexpr int defaultVersion = 450;
  auto rules = static_cast<EShMessages>(EShMsgSpvRules | EShMsgVulkanRules);
  if (job.keepUncalled) rules = static_cast<EShMessages>(rules | EShMsgKeepUncalled);

  glslang::TShader shader(job.stage);
  shader.setStringsWithLengthsAndNames(&text, &length, &label, 1);
  shader.setPreamble(job.preamble.c_str());
  shader.setEnvInput(glslang::EShSourceGlsl, job.stage, glslang::EShClientVulkan, 100);
  shader.setEnvClient(glslang::EShClientVulkan, glslang::EShTargetVulkan_1_3);
  shader.setEnvTarget(glslang::EShTargetSpv, job.spirvVersion);
  TableIncluder includer(job);
  if (!shader.parse(GetDefaultResources(), defaultVersion, false, rules, includer)) return {{}, shader.getInfoLog()};

  glslang::TProgram program;
  program.addShader(&shader);
  if (!program.link(rules)) return {{}, std::string(shader.getInfoLog()) + program.getInfoLog()};
  Output output;
  spv::SpvBuildLogger logger;
  glslang::GlslangToSpv(*program.getIntermediate(job.stage), output.code, &logger);
  output.log = shader.getInfoLog();
  return output;
}

struct SpirvJob {
  std::vector<uint32_t> code;
  std::vector<std::string> passes;
  bool validate;
};

Output process(const SpirvJob& job) {
  Output output;
  if (job.passes.empty()) {
    output.code = job.code;
  } else {
    spvtools::Optimizer optimizer(SPV_ENV_VULKAN_1_3);
    optimizer.SetMessageConsumer(appendTo(output.log));
    spvtools::OptimizerOptions options;
    options.set_run_validator(false);
    options.set_preserve_bindings(true);
    if (!optimizer.RegisterPassesFromFlags(job.passes, true) ||
        !optimizer.Run(job.code.data(), job.code.size(), &output.code, options)) {
      return {{}, output.log};
    }
  }
  if (job.validate) validate(output);
  return output;
}

Napi::Value compileGlsl(const Napi::CallbackInfo& info) {
  auto job = readGlslJob(info[0].As<Napi::Object>());
  if (!job.files.contains("@0")) throw Napi::TypeError::New(info.Env(), "expected a file named @0");
  return runTool(info.Env(), [job = std::move(job)] { return compile(job); });
}

Napi::Value processSpirv(const Napi::CallbackInfo& info) {
  if (!info[0].IsTypedArray() || info[0].As<Napi::TypedArray>().TypedArrayType() != napi_uint32_array) {
    throw Napi::TypeError::New(info.Env(), "expected a Uint32Array");
  }
  const auto words = info[0].As<Napi::Uint32Array>();
  SpirvJob job{{words.Data(), words.Data() + words.ElementLength()}, listOf(info[1], textOf), info[2].ToBoolean()};
  return runTool(info.Env(), [job = std::move(job)] { return process(job); });
}

}  // namespace

void exportShaderTools(Napi::Env env, Napi::Object exports) {
  exports.Set("compileGlsl", Napi::Function::New(env, compileGlsl, "compileGlsl"));
  exports.Set("processSpirv", Napi::Function::New(env, processSpirv, "processSpirv"));
}

}  // namespace scoria
