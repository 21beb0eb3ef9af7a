#include "project/project.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "builder/options.h"
#include "project/build_system.h"
#include "project/pyproject.h"
#include "project/submodules.h"
#include "support/scratch.h"

namespace gpubuild {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;

class Tree : public Scratch {
 public:
  explicit Tree(const std::map<std::string, std::string>& files) {
    for (const auto& [name, text] : files) {
      write(name, text);
    }
  }

  Project scan() const { return scan_project(path(), ""); }
  Strings builds() const {
    Strings scripts;
    for (const ProjectBuild& build : scan().builds) {
      scripts.push_back(build.script);
    }
    return scripts;
  }
};

BuildOptions options_of(const std::string& text, Language language) {
  const Script script(text, language);
  return gpu_options(script, script, parse_archs("8.6 9.0").value());
}

// In a script that goes on to test its switches.
BuildOptions switches_of(const std::string& text, Language language) {
  return options_of(text + (language == Language::Make ? "\nifeq ($(GPU)$(CUDA),1)\nendif\n"
                                                       : "\nif(USE_CUDA OR NO_CUDA)\nendif()\n"),
                    language);
}

TEST(Options, ASwitchIsFoundHoweverItIsWritten) {
  for (const char* text :
       {"option(USE_CUDA \"text\")", "OPTION(USE_CUDA\n  \"a # b\"\n  OFF)\r\n",
        "set(USE_CUDA OFF CACHE BOOL \"text\")", "\xEF\xBB\xBFoption(USE_CUDA \"\" OFF) # ON"}) {
    EXPECT_THAT(switches_of(text, Language::CMake), ElementsAre(Pair("USE_CUDA", "ON"))) << text;
  }
  EXPECT_THAT(switches_of("#[[\noption(USE_CUDA \"\" OFF)\n]]\noption(NO_CUDA \"\" OFF)", Language::CMake),
              IsEmpty());
  EXPECT_THAT(switches_of("GPU ?= 0 # or 1\nall:\n\tCUDA=0 ./x\n", Language::Make),
              ElementsAre(Pair("GPU", "1")));
}

TEST(Options, AnArchitectureIsOneThatReachesNvccsOptions) {
  EXPECT_THAT(options_of("SMS = 35 52\nLIST = $(SMS)\nF = $(foreach s,$(LIST),-gencode arch=compute_$s)\n",
                         Language::Make),
              ElementsAre(Pair("SMS", "86 90")));
  EXPECT_THAT(options_of("NUM_SMS = 80\nARCH = 64\nF = -DNUM_SMS=$(NUM_SMS) -m$(ARCH)\nk:\n\tnvcc $(F)\n",
                         Language::Make),
              IsEmpty());
  EXPECT_THAT(options_of("set(MY_ARCHS 61 70)\nforeach(a ${MY_ARCHS})\nlist(APPEND F sm_${a})\nendforeach()",
                         Language::CMake),
              ElementsAre(Pair("MY_ARCHS", "86;90")));
}

TEST(Options, MakeIsReadAsMakeReadsIt) {
  for (const char* text :
       {"ARCH = 64\nk:\n\tnvcc -arch=sm_86 -m$(ARCH) -arch sm_86\n",
        "define HELP\nGPU=0\nendef\nifdef GPU\nendif\n", "GPU = 0\nk:\n\tnvcc -DDEVICE=$(GPU)\n",
        "ARCH = -arch=sm_75\nARCH += -DN=2\n", "NUM_SM = 80\ninclude common.inc\n"}) {
    EXPECT_THAT(options_of(text, Language::Make), IsEmpty()) << text;
  }
  for (const char* text : {"ifndef GPU\n\tGPU = 0\nendif\n", "GPU ::= 0\n"}) {
    EXPECT_THAT(switches_of(text, Language::Make), ElementsAre(Pair("GPU", "1"))) << text;
  }
  EXPECT_THAT(switches_of("option(USE_CUDA \"\" Off)", Language::CMake), ElementsAre(Pair("USE_CUDA", "On")));
}

TEST(Requirements, AreWhatASetupScriptImportsOrAsksFor) {
  const Script script(
      "import os, torch; from numpy import a, b\nsetup(setup_requires=('wheel',), x=['cython'])\n",
      Language::Python);
  const auto modules = setuptools_system().requirements(script).python_modules;
  for (const char* name : {"torch", "numpy", "wheel", "b", "cython"}) {
    EXPECT_EQ(modules.contains(name), name[0] != 'b' && name[0] != 'c') << name;
  }
  EXPECT_FALSE(Script("'not cpp_extension'\n", Language::Python).mentions("cpp_extension"));
}

TEST(Scripts, AnyBytesAreReadAndFollowedToAnEnd) {
  const Strings pieces{"A", "B",  "=",  "+=", "$(A)", "${B}",   "(",  ")",  "\"",
                       "#", "\n", "\t", " ",  "set",  "option", "\\", "[[", ":"};
  std::mt19937 random(5);
  std::size_t uses = 0;
  for (int round = 0; round < 2000; ++round) {
    std::string text;
    for (auto left = random() % 30; left > 0; --left) {
      text += pieces[random() % pieces.size()];
    }
    for (const Language language : {Language::CMake, Language::Make, Language::Python, Language::Shell}) {
      const Script script(text, language);
      EXPECT_LE(script.uses_of("A").size(), script.statements().size());
      EXPECT_LT(script.expand("$(A)").size(), 1U << 22) << text;
      uses += script.uses_of("A").size();
    }
  }
  EXPECT_GT(uses, 1000U);
}

TEST(Projects, OnlyAnUnconditionalRequestIsARequirement) {
  const Tree tree(
      {{"k.cu", ""},
       {"CMakeLists.txt",
        "#[[\nfind_package(GLEW REQUIRED)\n]]\nfind_package(OpenCV\n  REQUIRED)\nfind_package(Boost)\n"
        "if(X)\nfind_package(ZLIB REQUIRED)\nendif()\n"}});
  const Project project = tree.scan();
  EXPECT_THAT(project.requirements_of(project.builds.at(0)).cmake_packages, ElementsAre(Pair("opencv", 4)));
}

TEST(Projects, TheBuildsAreThoseThatCompileItsCudaCode) {
  EXPECT_THAT(
      Tree({{"Makefile", "docs:\n"}, {"src/CMakeLists.txt", "project(p)"}, {"src/k.cu", ""}}).builds(),
      ElementsAre("src/CMakeLists.txt"));
  EXPECT_THAT(Tree({{"a/setup.py", "CUDAExtension()"},
                    {"b/setup.py", "# CUDAExtension"},
                    {"c/Makefile", "k:\n\tnvcc"},
                    {"c/k.cu", ""},
                    {"tests/setup.py", "CUDAExtension()"}})
                  .builds(),
              ElementsAre("a/setup.py"));
}

TEST(Projects, OnlyCodeThatCompilesAgainstTorchNeedsIt) {
  const auto use = [](const std::string& name, const std::string& text) {
    return Tree({{name, text}, {"k.cu", ""}}).scan().torch;
  };
  EXPECT_EQ(use("op.py", "import torch  # not cpp_extension"), TorchUse::Unused);
  EXPECT_EQ(use("op.py", "from torch.utils import cpp_extension"), TorchUse::Required);
  EXPECT_EQ(use("CMakeLists.txt", "find_package(\n  Torch)"), TorchUse::Required);
  EXPECT_EQ(use("CMakeLists.txt", "find_package(Torch)\ninclude(${Torch_INSTALL_INCLUDE})"),
            TorchUse::Unused);
  EXPECT_THAT(Tree({{"a.py", "from torch.utils.cpp_extension import (\n  load_inline)"},
                    {"b.py", "torch.utils.cpp_extension.load()"},
                    {"c.py", "from torch.utils.cpp_extension import CUDA_HOME\nload()"}})
                  .scan()
                  .compiling_on_import,
              ElementsAre("a.py", "b.py"));
  EXPECT_THAT(Tree({{"a.sh", "$NVCC k.cu"}, {"b.sh", "# nvcc\n"}}).scan().shell_scripts_calling_nvcc(),
              ElementsAre("a.sh"));
}

TEST(Projects, PyprojectIsReadAsToml) {
  const auto read = [](const std::string& text) {
    return build_requirements(Tree({{"p.toml", text}}).at("p.toml"));
  };
  EXPECT_EQ(
      read("\xEF\xBB\xBF[build-system]\r\nrequires = [\r\n  'Torch>=2', # \"numpy\"\r\n  \"torchy\"]\r\n"),
      (Strings{"torch", "torchy"}));
  EXPECT_EQ(read("build-system.requires = []\n"), Strings());
  EXPECT_EQ(read("# [build-system]\n"), std::nullopt);
  EXPECT_EQ(read("[build-system"), std::nullopt);
}

TEST(Projects, AnEmptySubmoduleIsFetchedFromItsCheckoutsAddress) {
  const Tree tree(
      {{".gitmodules", "[submodule \"a\"]\npath = a\nurl = ../a\n[submodule \"b\"]\npath = ../b\n"},
       {".git/config", "[submodule \"a\"]\nurl = /mirror/a\n"},
       {"a/.git", ""}});
  const std::vector<Submodule> empty = empty_submodules(tree.scan().folder);
  ASSERT_EQ(empty.size(), 1U);
  EXPECT_EQ(empty[0].address, "/mirror/a");
}

}  // namespace
}  // namespace gpubuild
