#ifdef VGPU_COMMAND

#include <nlohmann/json.hpp>

#include "support.hpp"

namespace {

using nlohmann::json;
using vgpu::test::write_file;

/// Runs the command as a user does, with a cache of its own.
struct Command {
    Outcome run(const std::string& arguments, const std::string& variables = "") const {
        return run_in(folder, "env VGPU_CACHE_DIR=cache " + variables + " '" VGPU_COMMAND "' " + arguments);
    }

    json ask(const std::string& arguments, int status = EXIT_SUCCESS,
             const std::string& variables = "") const {
        const Outcome outcome = run(arguments + " --json", variables);
        INFO(arguments, "\n", outcome.output, outcome.errors);
        CHECK(outcome.status == status);
        return json::parse(outcome.output);
    }

    bool has(const std::string& name) const { return std::filesystem::exists(folder / name); }

    vgpu::test::ScratchFolder folder;
};

}  // namespace

TEST_SUITE("command") {
    TEST_CASE_FIXTURE(Command, "devices gives limits, and the reason for passing over a driver") {
        json found = ask("devices", EXIT_SUCCESS, "VGPU_LIMITS=es31-min");
        CHECK(found["devices"]["cpu"]["float64"] == true);
        CHECK(found["devices"]["gl"]["limits"]["buffers_per_kernel"] == 4);
        for (const auto& device : found["devices"].items()) {
            if (device.key().starts_with("gl:") &&
                device.value().dump().find("llvmpipe") != std::string::npos)
                CHECK_HAS(found["passed_over"][device.key()].dump(), "software driver");
        }
        CHECK(found["auto"]["reason"] != "");
        CHECK(found["auto"].contains("why_no_gpu") == (found["auto"]["device"] == "cpu"));
        CHECK_HAS(run("devices").output, "\n  cpu:\n    description: ");
    }

    TEST_CASE_FIXTURE(Command, "doctor checks devices, and the cache commands see what it compiled") {
        json health = ask("doctor");
        for (const char* device : {"cpu", "gl"}) {
            CHECK(health["devices"][device]["answers"].size() == 5);
            CHECK(health["devices"][device]["speed"]["GB/s"] > 0);
        }

        json listed = ask("cache list");
        REQUIRE(listed["count"] > 5);
        const std::string key = listed["entries"][0]["key"];
        CHECK_HAS(run("cache list").output, key);
        CHECK(ask("cache show " + key.substr(0, 12))[key]["whole"] == true);
        CHECK(ask("cache show " + listed["entries"][0]["kernel"].get<std::string>()).contains(key));
        CHECK(ask("cache verify")["whole"] == listed["count"]);

        write_file(folder / ("cache/" + key + ".kernel"), "cut short");
        CHECK(ask("cache verify", EXIT_FAILURE)["damaged"][0]["key"] == key);

        std::filesystem::create_directory(folder / "cache/inner");
        const std::vector<std::string> others{"cache/notes.txt", "cache/my.kernel",
                                              "cache/inner/" + key + ".kernel"};
        for (const std::string& other : others) write_file(folder / other, "mine");
        CHECK(ask("cache clear")["removed"] == listed["count"]);
        CHECK(ask("cache list")["count"] == 0);
        CHECK_FALSE(has("cache/index.json"));
        for (const std::string& other : others) CHECK(has(other));

        write_file(folder / "cache/index.json", "{\"checksum\": \"mine\"}\n");
        CHECK(ask("cache clear")["removed"] == 0);
        CHECK(has("cache/index.json"));
    }

    TEST_CASE_FIXTURE(Command, "mistakes fail with their cause, and a missing cache is empty") {
        CHECK(ask("cache verify")["whole"] == 0);
        CHECK(ask("cache clear")["removed"] == 0);
        CHECK_FALSE(has("cache"));
        CHECK_HAS(ask("doctor --device cuda", EXIT_FAILURE).dump(), "there is no device");
        for (const auto& [arguments, cause] : {std::pair{"cache show ff", "starts with 'ff'"},
                                               {"cache show", "hash is required"},
                                               {"cache", "verify"},
                                               {"", "doctor"},
                                               {"doktor", "doktor"}}) {
            const Outcome outcome = run(arguments);
            CHECK(outcome.status != EXIT_SUCCESS);
            CHECK_HAS(outcome.errors, cause);
        }
        write_file(folder / "cache", "a file");
        CHECK_HAS(run("cache clear").errors, "the cache in cache: cannot open it");
        CHECK(has("cache"));
    }
}

#endif
