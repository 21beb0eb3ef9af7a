#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "base/error.h"
#include "detect/detectors.h"
#include "detect/headers.h"
#include "detect/windows/msvc_paths.h"
#include "doctor/checks/checks.h"
#include "env/shells.h"
#include "env/windows/cmd_script.h"
#include "env/windows/settings.h"
#include "model/compatibility.h"
#include "model/inventory.h"
#include "model/tool_names.h"
#include "model/windows_facts.h"
#include "platform/windows_launch.h"
#include "resolve/resolve.h"

namespace gpubuild {
namespace {

constexpr const char* studio_root = R"(C:\Program Files (x86)\VS)";

HostCompiler toolset(const Version& version) {
  const std::string root = studio_root;
  return {.kind = CompilerKind::Msvc,
          .version = version,
          .path = root + R"(\VC\Tools\MSVC\)" + version.str() + R"(\bin\Hostx64\x64\cl.exe)",
          .msvc = MsvcToolset{.instance = root, .vcvarsall = root + R"(\vcvarsall.bat)", .arch = "x64"}};
}

Inventory pc(const Version& cuda, const std::vector<Version>& toolsets, const Version& studio = {17, 14}) {
  const std::string root = R"(C:\CUDA\v)" + cuda.first(2).str();
  Inventory inventory{
      .os = Os::Windows,
      .variables = Variables(Os::Windows),
      .toolkits = {{.version = cuda,
                    .root = root,
                    .nvcc = root + R"(\bin\nvcc.exe)",
                    .library_dir = root + R"(\lib\x64)"}},
      .studios = {{.version = studio, .root = studio_root}},
      .sdks = {{.version = {10, 0, 22621, 0}, .root = R"(C:\Kits)", .tools_dir = R"(C:\Kits\bin)"}}};
  for (const Version& version : toolsets) {
    inventory.compilers.push_back(toolset(version));
  }
  inventory.variables.set("Path", R"(C:\mine;C:\Windows\System32)");
  return inventory;
}

// The toolset, or else the id of the error.
std::string outcome(const Inventory& inventory, const Pins& pins = {}) {
  const Resolution resolution = resolve(inventory, {}, pins);
  return resolution.toolchain ? resolution.toolchain->host.version.str() : resolution.findings.at(0).id.str();
}

TEST(Toolsets, PassBothGates) {
  EXPECT_EQ(outcome(pc({11, 8, 89}, {{14, 44}, {14, 38}})), "14.38");
  EXPECT_EQ(outcome(pc({12, 3, 1}, {{14, 40}})), "msvc-too-new");
  EXPECT_EQ(outcome(pc({12, 4, 1}, {{14, 44}, {14, 38}})), "14.44");
  EXPECT_EQ(outcome(pc({13, 1, 1}, {{14, 50}})), "msvc-too-new");
  EXPECT_EQ(outcome(pc({13, 2, 1}, {{14, 52}})), "msvc-stl-needs-newer-cuda");
  EXPECT_EQ(outcome(pc({13, 0, 1}, {{14, 16}})), "msvc-too-old");
  EXPECT_EQ(outcome(pc({10, 1, 105}, {{14, 29}})), "msvc-stl-needs-newer-cuda");
  EXPECT_EQ(outcome(pc({10, 1, 243}, {{14, 29}})), "14.29");
  EXPECT_EQ(outcome(pc({11, 2, 1}, {{14, 29, 30037}, {14, 28}})), "14.28");
  EXPECT_EQ(outcome(pc({8, 0, 61}, {{14, 11}, {14, 0}, {12, 0}})), "14.0");
}

TEST(Toolsets, AreJudgedByInstalledHeadersBeforeTables) {
  Inventory inventory = pc({15, 0, 1}, {{14, 70}, {14, 61}, {14, 60}}, {19, 0});
  inventory.toolkits[0].archs = {{90}};
  inventory.toolkits[0].limits = {.min_msvc = 1940, .max_msvc = 1969};
  inventory.compilers[1].msvc->min_cuda = {15, 1};
  EXPECT_EQ(outcome(inventory), "14.60");
  EXPECT_EQ(resolve(inventory, {}, {}).toolchain->cmake_generator, "Ninja");
}

TEST(Toolsets, ArePinnedInEverySpelling) {
  const Inventory inventory = pc({12, 4, 1}, {{14, 44, 35207}, {14, 29, 30133}});
  for (const char* pin : {"14.29", "14.29.30133", "19.29", "1929", "v142", "V142"}) {
    EXPECT_EQ(outcome(inventory, {.msvc = pin}), "14.29.30133") << pin;
  }
  EXPECT_EQ(outcome(inventory, {.host_compiler = "msvc-14.29"}), "14.29.30133");
  EXPECT_EQ(outcome(inventory, {.msvc = "2022", .sdk = {11}}), "14.44.35207");
  for (const char* pin : {"14.2", "2019", "v141", "new"}) {
    EXPECT_EQ(outcome(inventory, {.msvc = pin}), "pin-not-met") << pin;
  }
  EXPECT_EQ(outcome(inventory, {.sdk = {8, 1}}), "pin-not-met");
}

TEST(Toolsets, TheAdvisedOneWorksOnceInstalled) {
  for (const CudaRelease& release : compatibility().releases) {
    for (const Version& studio : {Version{15, 9}, {16, 11}, {17, 4}, {17, 14}, {18, 3}}) {
      const Version cuda{release.cuda.part(0), release.cuda.part(1), 999};
      const std::string fix = resolve(pc(cuda, {}, studio), {}, {}).findings.at(0).fix;
      const Version advised = Version::leading(after(fix, "MSVC "));
      EXPECT_EQ(outcome(pc(cuda, {advised}, studio)), advised.str()) << cuda.str() << ": " << fix;
    }
  }
}

TEST(WindowsInventory, RoundTripsThroughJson) {
  Inventory inventory = pc({11, 8, 89}, {{14, 38}});
  inventory.studios[0].cuda_integrations = {{11, 8}};
  inventory.subsystem = Subsystem::Cygwin;
  inventory.foreign_tools = {{.name = "link"}};
  const Inventory read = parse_inventory(inventory_document(inventory), "machine");
  const Toolchain toolchain = resolve(read, {}, {}).toolchain.value();
  EXPECT_EQ(toolchain.cmake_generator, "Visual Studio 17 2022");
  EXPECT_EQ(vcvarsall_arguments(toolchain), (Strings{"x64", "10.0.22621.0", "-vcvars_ver=14.38"}));
  EXPECT_EQ(read.subsystem, Subsystem::Cygwin);
  EXPECT_EQ(check_windows(read, {}, {}).at(0).id.str(), "gnu-link-hides-msvc");
}

TEST(WindowsFacts, ComeFromHeadersRecordsAndPaths) {
  EXPECT_EQ(parse_stl_floor("\"expected CUDA 12.4 or newer.\"").str(), "12.4");
  EXPECT_EQ(parse_stl_floor("__CUDACC_VER_BUILD__ < 243)\n#error expected CUDA 10.1 Update 2").str(),
            "10.1.243");
  EXPECT_TRUE(parse_stl_floor("expected Clang 9").empty());
  EXPECT_EQ(msc_ver({12, 0}), 1800);
  EXPECT_EQ(msc_ver({14, 38, 33130}), 1938);

  const std::vector<VisualStudio> studios = parse_studio_records(
      "\xEF\xBB\xBF"
      R"({"installationPath": "D:\\VS", "installationVersion": "18.1.2", "channelId": "VisualStudio.18.Preview",
          "product": {"id": "Microsoft.VisualStudio.Product.BuildTools"}})",
      "state.json");
  EXPECT_EQ(describe(studios.at(0)), "Visual Studio 2026 BuildTools (preview)");
  EXPECT_TRUE(parse_studio_records(R"([{"installationPath": "VS", "product": 1}])", "vswhere").empty());
  EXPECT_THROW(parse_studio_records("[1]", "vswhere"), Error);

  EXPECT_TRUE(targets_x86(R"(C:\VS\VC\Tools\MSVC\14.38\bin\HostX64\X86\CL.EXE)"));
  EXPECT_TRUE(targets_x86(R"(C:\VS\VC\bin)"));
  EXPECT_FALSE(targets_x86(R"(C:\VS\VC\bin\x86_amd64\cl.exe)"));
  EXPECT_EQ(parse_nvcc_flags(R"(-ccbin "C:\a b\cl.exe" -O2)").others, Strings{"-O2"});
}

TEST(Wsl, WindowsToolsAreHarmlessOnlyBesideLinuxOnes) {
  Inventory inventory{.subsystem = Subsystem::Wsl, .foreign_tools = {{.name = "nvcc", .origins = {"PATH"}}}};
  EXPECT_EQ(check_windows(inventory, {}, {}).at(0).severity, Severity::Warning);
  EXPECT_EQ(check_windows(inventory, {}, {.toolchain = Toolchain()}).at(0).severity, Severity::Note);
  inventory.foreign_tools[0].origins = {"CUDA_HOME"};
  EXPECT_EQ(check_windows(inventory, {}, {.toolchain = Toolchain()}).at(0).severity, Severity::Warning);
}

TEST(WindowsSettings, ReplaceAnotherPromptAndThenChangeNothing) {
  const std::string root = studio_root;
  const Activation activation =
      activation_between("Path=C:\\Windows\r\nOS=Windows_NT\r\n",
                         "OS=Windows_NT\r\nVSINSTALLDIR=" + root + "\\\r\nINCLUDE=" + root +
                             "\\include;\r\nPath=" + root + "\\x64;C:\\Windows;" + root + "\\Ninja\r\n");
  EXPECT_FALSE(activation.variables.has("OS"));
  const Strings folders{R"(C:\mine)", R"(D:\Old\bin)", R"(c:\cuda\V11.8\bin\)", root + "\\Ninja",
                        R"(C:\a&b)"};
  std::mt19937 random(3);
  for (int round = 0; round < 200; ++round) {
    Inventory inventory = pc({11, 8, 89}, {{14, 38}});
    Strings path{R"(C:\Windows)"};
    for (auto left = random() % 6; left > 0; --left) {
      path.push_back(folders[random() % folders.size()]);
    }
    inventory.variables.set("Path", join(path, ";"));
    inventory.variables.set("INCLUDE", R"(D:\Old\include;C:\mine)");
    inventory.variables.set("VSINSTALLDIR", R"(D:\Old\)");
    inventory.variables.set("VCToolsVersion", "14.16");
    const auto apply = [&] {
      inventory.variables =
          activated_settings(*resolve(inventory, {}, {}).toolchain, inventory, {}, activation)
              .applied_to(inventory.variables);
      return inventory_document(inventory);
    };
    const std::string once = apply();
    EXPECT_EQ(apply(), once);
    EXPECT_FALSE(once.contains("Old") || once.contains("14.16")) << once;
    EXPECT_EQ(inventory.variables.get("INCLUDE"), root + R"(\include;C:\mine)");
    EXPECT_TRUE(inventory.variables.get("PATH").starts_with(root + R"(\x64;C:\CUDA\v11.8\bin;C:\Windows)"));
    EXPECT_EQ(std::ranges::contains(inventory.variables.list("PATH"), R"(C:\a&b)"),
              std::ranges::contains(path, R"(C:\a&b)"));
  }
}

TEST(CmdScript, EscapesOrRefuses) {
  Inventory inventory = pc({11, 8, 89}, {{14, 38}});
  const auto script = [&](const std::string& value) {
    return cmd_script(*resolve(inventory, {}, {}).toolchain, inventory,
                      {.profile = {.variables = {{"V", value}}}});
  };
  EXPECT_TRUE(script("50% & ^").contains("@set \"V=50%% & ^\"\r\n"));
  EXPECT_FALSE(script("a").contains("mine"));
  EXPECT_THROW(script("a\"b"), Error);
  EXPECT_THROW(script("a\rb"), Error);
  inventory.variables.set("PATH", R"("C:\a & b";C:\Windows\System32)");
  EXPECT_TRUE(script("a").contains(R"(@set "GPUBUILD_OLD_PATH=C:\a & b;C:\Windows\System32")"));
  inventory.compilers[0].msvc->vcvarsall = R"(C:\a^b\vcvarsall.bat)";
  EXPECT_THROW(script("a"), Error);
}

TEST(WindowsShells, GetTheirOwnSpelling) {
  const Settings settings{
      .variables = {{"PATH", R"(C:\a b;\\host\share)"}, {"CUDACXX", R"(C:\é'\nvcc.exe)"}}};
  EXPECT_EQ(for_posix_shell(settings, Subsystem::Msys).variables[0].second, "/c/a b://host/share");
  EXPECT_TRUE(powershell_script(settings).contains(R"(('C:\%C3%A9%27\nvcc.exe'))"));
  EXPECT_TRUE(cmake_script(settings).contains(R"(CMAKE_CUDA_COMPILER "C:/é'/nvcc.exe")"));
}

TEST(WindowsLaunch, QuotesForCmdOnlyWhereCmdReads) {
  EXPECT_EQ(windows_command_line({R"(C:\a.exe)", "a&b", R"(c "d")"}, "cmd"), R"(C:\a.exe a&b "c \"d\"")");
  EXPECT_EQ(windows_command_line({R"(C:\a.BAT)", "a&b", "x=1", "5%"}, "cmd"),
            R"(cmd /d /e:on /v:off /s /c ""C:\a.BAT" "a&b" x=1 "5%GPUBUILD_PERCENT%"")");
  EXPECT_EQ(windows_command_line({R"(C:\cmd.exe)", "/c", R"(dir "a b")"}, "cmd"),
            R"(C:\cmd.exe /c "dir "a b"")");
  EXPECT_THROW(batch_call({"a.bat", "\"&calc"}), Error);
  Variables environment(Os::Windows);
  environment.set("PathExt", ".EXE;.VBS;.CMD");
  EXPECT_EQ(program_spellings("python3.12", environment), (Strings{"python3.12.exe", "python3.12.cmd"}));
}

}  // namespace
}  // namespace gpubuild
