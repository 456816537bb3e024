#include "project/manifest.hpp"

#include "diagnostics/refusal.hpp"
#include "support/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#define TOML_ENABLE_FORMATTERS 0
// toml++ asserts on some malformed input that it goes on to report properly.
#define TOML_ASSERT(condition) static_assert(true)
#include <toml++/toml.h>

#include <algorithm>

namespace muster::project {
namespace {

constexpr int64_t manifestVersion = 1;

using Entry = std::pair<const toml::key*, const toml::node*>;

/// toml++ sorts a table by key.
std::vector<Entry> entriesAsWritten(const toml::table& table) {
    std::vector<Entry> entries;
    for (const auto& [key, node] : table) entries.emplace_back(&key, &node);
    std::sort(entries.begin(), entries.end(),
              [](const Entry& a, const Entry& b) { return a.first->source().begin < b.first->source().begin; });
    return entries;
}

class ManifestReader {
public:
    explicit ManifestReader(const std::string& manifestPath) : path(manifestPath) {}

    Manifest read(std::string_view text) const {
        const toml::table top = parse(text);
        checkVersion(top);
        checkKeys(top, {"version", "out_dir", "cache_dir", "shader"});
        Manifest manifest;
        if (const toml::node* folder = top.get("out_dir")) manifest.outputFolder = string(*folder);
        if (const toml::node* folder = top.get("cache_dir")) manifest.cacheFolder = string(*folder);
        const toml::node* shaders = top.get("shader");
        if (!shaders || !shaders->is_array_of_tables())
            refuse(shaders ? shaders->source() : top.source(), "the manifest has no [[shader]] table",
                   "add [[shader]], with two brackets, and under it sources = [\"shaders/*.comp\"]");
        for (const toml::node& shader : *shaders->as_array()) manifest.groups.push_back(group(top, *shader.as_table()));
        return manifest;
    }

private:
    Location locate(const toml::source_region& region) const {
        return {.file = path, .line = region.begin.line, .column = region.begin.column};
    }

    [[noreturn]] void refuse(const toml::source_region& region, std::string message, std::string fix) const {
        throw Refusal("manifest", std::move(message), std::move(fix), locate(region));
    }

    [[noreturn]] void refuseName(const toml::key& key, std::string_view kind,
                                 const std::vector<std::string>& known) const {
        const std::string nearest = nearestName(key.str(), known);
        refuse(key.source(), fmt::format("unknown {} '{}'", kind, key.str()),
               nearest.empty() ? fmt::format("use one of: {}", fmt::join(known, ", "))
                               : fmt::format("did you mean '{}'?", nearest));
    }

    toml::table parse(std::string_view text) const {
        try {
            return toml::parse(text);
        } catch (const toml::parse_error& error) {
            refuse(error.source(), std::string(error.description()),
                   "correct the TOML; save it as UTF-8, and write paths with /");
        }
    }

    void checkVersion(const toml::table& top) const {
        const toml::node* version = top.get("version");
        if (!version)
            refuse(top.source(), "the manifest has no version",
                   fmt::format("start it with: version = {}", manifestVersion));
        if (version->value_exact<int64_t>() != manifestVersion)
            refuse(version->source(), fmt::format("this muster reads manifests of version {} only", manifestVersion),
                   fmt::format("use a newer muster, or write: version = {}", manifestVersion));
    }

    void checkKeys(const toml::table& table, std::vector<std::string> known) const {
        known.insert(known.end(), {"options", "defines", "include_dirs", "libraries", "target_env", "stage", "entry"});
        for (const auto& [key, node] : entriesAsWritten(table))
            if (std::find(known.begin(), known.end(), key->str()) == known.end()) refuseName(*key, "key", known);
    }

    std::string string(const toml::node& node) const {
        const auto text = node.value_exact<std::string>();
        if (!text || text->find_first_of(std::string_view("\0\r\n", 3)) != std::string::npos)
            refuse(node.source(), "this must be a string of one line", "put it in quotes");
        return *text;
    }

    /// A macro's value.
    std::string scalar(const toml::node& node) const {
        if (const auto number = node.value_exact<int64_t>()) return std::to_string(*number);
        if (const auto number = node.value_exact<double>()) {
            const std::string text = fmt::format("{}", *number);
            return text.find_first_not_of("-0123456789") == std::string::npos ? text + ".0" : text;
        }
        if (const auto truth = node.value_exact<bool>()) return *truth ? "1" : "0";
        return string(node);
    }

    /// One value stands for a list of one.
    static std::vector<const toml::node*> elements(const toml::node* node) {
        if (!node) return {};
        if (!node->is_array()) return {node};
        std::vector<const toml::node*> nodes;
        for (const toml::node& element : *node->as_array()) nodes.push_back(&element);
        return nodes;
    }

    const toml::table& table(const toml::node& node, std::string_view example) const {
        if (!node.is_table()) refuse(node.source(), "this must be a table", fmt::format("write it as {}", example));
        return *node.as_table();
    }

    void addArguments(const toml::table& settings, std::vector<std::string>& arguments) const {
        constexpr std::pair<const char*, const char*> flags[] = {{"include_dirs", "-I"},
                                                                 {"libraries", "--link"},
                                                                 {"target_env", "--target-env"},
                                                                 {"entry", "--entry"},
                                                                 {"stage", "--stage"}};
        for (const auto& [key, flag] : flags)
            for (const toml::node* value : elements(settings.get(key)))
                arguments.insert(arguments.end(), {flag, string(*value)});
        for (const toml::node* defines : elements(settings.get("defines"))) {
            if (!defines->is_table())
                arguments.insert(arguments.end(), {"-D", string(*defines)});
            else
                for (const auto& [name, value] : entriesAsWritten(*defines->as_table()))
                    arguments.insert(arguments.end(), {"-D", fmt::format("{}={}", macroName(*name), scalar(*value))});
        }
        for (const toml::node* option : elements(settings.get("options"))) arguments.push_back(string(*option));
    }

    std::string macroName(const toml::key& key) const {
        const std::string lower = lowerCase(key.str());
        if (lower.empty() || lower[0] <= '9' ||
            lower.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != std::string::npos)
            refuse(key.source(), fmt::format("'{}' cannot be a macro's name", key.str()), "use letters, digits and _");
        return std::string(key.str());
    }

    Axis axis(const Entry& entry) const {
        Axis result{.name = macroName(*entry.first)};
        for (const toml::node* value : elements(entry.second)) result.values.push_back(scalar(*value));
        if (result.values.empty())
            refuse(entry.second->source(), fmt::format("'{}' has no values", result.name), "list at least one");
        return result;
    }

    std::vector<Axis> exclusion(const toml::node& node, const std::vector<Axis>& axes) const {
        std::vector<std::string> names;
        names.reserve(axes.size());
        for (const Axis& each : axes) names.push_back(each.name);
        std::vector<Axis> conditions;
        for (const Entry& entry : entriesAsWritten(table(node, "exclude = [{ TILE = 8, FAST = 1 }]"))) {
            const auto name = std::find(names.begin(), names.end(), entry.first->str());
            if (name == names.end()) refuseName(*entry.first, "permutation", names);
            const std::vector<std::string>& possible = axes[static_cast<size_t>(name - names.begin())].values;
            for (const std::string& value : conditions.emplace_back(axis(entry)).values)
                if (std::find(possible.begin(), possible.end(), value) == possible.end())
                    refuse(entry.second->source(), fmt::format("'{}' is never {}", *name, value),
                           fmt::format("use one of: {}", fmt::join(possible, ", ")));
        }
        if (conditions.empty())
            refuse(node.source(), "this would exclude every permutation", "name at least one value");
        return conditions;
    }

    ShaderGroup group(const toml::table& top, const toml::table& shader) const {
        checkKeys(shader, {"sources", "permutations", "exclude", "output"});
        ShaderGroup result{.location = locate(shader.source())};
        for (const toml::node* source : elements(shader.get("sources")))
            result.sources.push_back({string(*source), locate(source->source())});
        if (result.sources.empty())
            refuse(shader.source(), "this [[shader]] has no sources", "add sources = [\"shaders/*.comp\"]");
        addArguments(top, result.arguments);
        addArguments(shader, result.arguments);
        if (const toml::node* permutations = shader.get("permutations"))
            for (const Entry& entry : entriesAsWritten(table(*permutations, "permutations = { TILE = [8, 16] }")))
                result.axes.push_back(axis(entry));
        for (const toml::node* excluded : elements(shader.get("exclude")))
            result.exclusions.push_back(exclusion(*excluded, result.axes));
        if (const toml::node* output = shader.get("output")) result.output = string(*output);
        return result;
    }

    const std::string& path;
};

} // namespace

Manifest parseManifest(std::string_view text, const std::string& path) { return ManifestReader(path).read(text); }

} // namespace muster::project
