#include "passes/transform/link/resolve_imports.hpp"

#include "diagnostics/refusal.hpp"
#include "ir/builder.hpp"
#include "ir/decorations.hpp"
#include "ir/effects.hpp"
#include "ir/location.hpp"
#include "ir/type_names.hpp"
#include "ir/views.hpp"
#include "passes/transform/link/linkage.hpp"
#include "passes/transform/link/type_shapes.hpp"
#include "passes/transform/stage/describe.hpp"
#include "passes/transform/stage/leftovers.hpp"
#include "support/text.hpp"

namespace muster {
namespace {

/// Without a namespace, and without glslang's parameter list.
std::string plainName(const std::string& name) {
    const std::string bare = name.substr(0, name.find('('));
    return bare.substr(bare.rfind('.') + 1);
}

class ImportResolver {
public:
    ImportResolver(Module& target, const Declarations& declared, std::vector<Id>& givenRoots, bool open)
        : module(target), declarations(declared), roots(givenRoots), mayStayOpen(open),
          shapes(target, TypeShapes::Likeness::Logical) {
        for (const Id section : {Id::Globals, Id::Functions}) {
            for (const Id symbol : module.children(section)) {
                if (!isExported(module, symbol)) continue;
                const std::string name = linkageName(module, symbol);
                if (name == initializerName)
                    initializers.push_back(symbol);
                else
                    exports[plainName(name)].push_back(symbol);
            }
        }
    }

    std::vector<Id> run() {
        for (const Id root : roots) reach(root);
        if (!initializers.empty()) addInitializers();
        return std::move(calls);
    }

private:
    void reach(Id root) {
        std::vector<Id> pending;
        if (reached.insert(root)) pending.push_back(root);
        while (!pending.empty()) {
            const Id function = pending.back();
            pending.pop_back();
            module.forEachInstruction(function, [&](Id inst) {
                if (isDebugInfo(module, inst)) return;
                for (uint32_t i = 0; i < module.count(inst); ++i) {
                    if (!module.isIdAt(inst, i)) continue;
                    if (module[module.arg(inst, i)].decorations != Id::None) redirect(inst, i);
                    const Id arg = module.arg(inst, i);
                    if (module.op(arg) == OpFunction && reached.insert(arg)) pending.push_back(arg);
                }
            });
        }
    }

    void redirect(Id inst, uint32_t operand) {
        const Id import = module.arg(inst, operand);
        if (!isImported(module, import)) return;
        if (chosen.get(import) == Id::None) chosen[import] = choose(import, inst);
        if (chosen[import] == import) return;
        module.setOperand(inst, operand, chosen[import]);
        if (module.op(inst) == OpFunctionCall && operand == view::Call::calleeAt) calls.push_back(inst);
    }

    /// 0 if the export can't serve the import. An equal name counts most, then structs of equal names.
    unsigned fitness(Id import, Id candidate) const {
        const std::vector<Id> wanted = valueTypesOf(module, import);
        const std::vector<Id> offered = valueTypesOf(module, candidate);
        if (module.op(import) != module.op(candidate) ||
            !std::equal(wanted.begin(), wanted.end(), offered.begin(), offered.end(),
                        [&](Id a, Id b) { return shapes[a] == shapes[b]; }))
            return 0;
        if (module.op(import) != OpFunction && storageClassOf(module, import) != storageClassOf(module, candidate))
            return 0;
        const bool sameTypeNames = std::equal(wanted.begin(), wanted.end(), offered.begin(), [&](Id a, Id b) {
            return describeType(module, a) == describeType(module, b);
        });
        return 1 + (linkageName(module, import) == linkageName(module, candidate) ? 2U : 0U) +
               (sameTypeNames ? 1U : 0U);
    }

    std::vector<Id> namesakes(const std::string& name) const {
        const auto found = exports.find(plainName(name));
        std::vector<Id> candidates = found != exports.end() ? found->second : std::vector<Id>{};
        // GLSL has no namespaces, so a bare name fits any; but one namespace doesn't stand for another.
        std::erase_if(candidates, [&](Id each) {
            const std::string other = linkageName(module, each);
            return other != name && other != plainName(other) && name != plainName(name);
        });
        return candidates;
    }

    Id choose(Id import, Id use) {
        const std::string name = linkageName(module, import);
        const std::vector<Id> candidates = namesakes(name);
        std::vector<Id> best;
        unsigned bestFitness = 1;
        for (const Id candidate : candidates) {
            const unsigned fit = fitness(import, candidate);
            if (fit > bestFitness) best.clear();
            bestFitness = std::max(bestFitness, fit);
            if (fit == bestFitness) best.push_back(candidate);
        }
        const auto isOnlyOnce = [&](Id each) { return linkageTypeOf(each) == spv::LinkageType::LinkOnceODR; };
        if (best.size() == 1 || (!best.empty() && std::all_of(best.begin(), best.end(), isOnlyOnce))) {
            const std::string difference = declarations.differenceOfSymbols(import, best.front());
            if (difference.empty()) return best.front();
            refuse(use, std::span(best).first(1),
                   diagnose(RuleId::SignatureMismatch,
                            "'" + describeSignature(module, import) +
                                "' doesn't mean what its export means: " + difference,
                            "give the stub the library's in, out and inout, and declare each struct with its members "
                            "in the same order"));
        }
        if (!best.empty())
            refuse(use, best,
                   diagnose(RuleId::DuplicateExport,
                            "'" + describeSignature(module, import) + "' is exported more than once",
                            "rename all of them but one, or link only one of these libraries"));
        // A library may add an overload to a function that it imports.
        const auto isOwn = [&](Id each) { return inputOf(module, each) == inputOf(module, import); };
        if (!std::all_of(candidates.begin(), candidates.end(), isOwn))
            refuse(use, candidates,
                   diagnose(RuleId::SignatureMismatch,
                            "no export of that name fits '" + describeSignature(module, import) + "'",
                            "give the stub the result and parameter types of the library's function, with the same "
                            "members in each struct"));
        if (!mayStayOpen) refuseUnknown(name, use);
        return import;
    }

    spv::LinkageType linkageTypeOf(Id symbol) const {
        const Id link = findDecoration(module, symbol, spv::Decoration::LinkageAttributes);
        return view::Decoration{module, link}.linkageType();
    }

    [[noreturn]] void refuseUnknown(const std::string& name, Id use) const {
        std::vector<std::string> names;
        names.reserve(exports.size());
        for (const auto& [exported, symbols] : exports) names.push_back(exported);
        const std::string nearest = nearestName(plainName(name), names);
        refuse(use, {},
               diagnose(RuleId::UnknownCallee,
                        "no library exports '" + name + "'" +
                            (nearest.empty() ? "" : "; the nearest name is '" + nearest + "'"),
                        (nearest.empty() ? "" : "correct the name, or ") +
                            std::string("give the library that has it with --link")));
    }

    [[noreturn]] void refuse(Id use, std::span<const Id> candidates, Diagnostic diagnostic) const {
        diagnostic.location = locate(module, use);
        for (const Id candidate : candidates)
            diagnostic.notes.push_back({locate(module, candidate), inputPathOf(module, candidate) + " exports '" +
                                                                       describeSignature(module, candidate) + "'"});
        for (Note& note : callChainTo(module, CallGraph(module), roots, use))
            diagnostic.notes.push_back(std::move(note));
        throw Refusal(std::move(diagnostic));
    }

    /// The initializers that `root` needs, those of imported libraries first. An initializer may call into another
    /// library and so need its initializer too, which is why this goes round until it finds no new one.
    std::vector<Id> initializersFor(Id root) {
        std::vector<Id> starts{root};
        for (size_t known = 0; known != starts.size();) {
            known = starts.size();
            const Usage usage(module, CallGraph(module).reachedFrom(starts));
            std::vector<bool> usesPrivatesOf(module.inputs.size());
            for (const Id global : module.children(Id::Globals))
                if (usage.variables.contains(global) && storageClassOf(module, global) == spv::StorageClass::Private)
                    usesPrivatesOf[inputOf(module, global)] = true;
            for (const Id initializer : initializers) {
                if (!usesPrivatesOf[inputOf(module, initializer)] ||
                    std::find(starts.begin(), starts.end(), initializer) != starts.end())
                    continue;
                starts.push_back(initializer);
                reach(initializer);
            }
        }
        return inDependencyOrder(std::span(starts).subspan(1));
    }

    /// Each comes after those that set a variable which it uses.
    std::vector<Id> inDependencyOrder(std::span<const Id> needed) const {
        const CallGraph graph(module);
        struct Waiting {
            Id initializer;
            Usage uses;
            std::vector<Id> sets{};
        };
        std::vector<Waiting> waiting;
        for (const Id& initializer : needed) {
            Waiting& each =
                waiting.emplace_back(Waiting{initializer, Usage(module, graph.reachedFrom({&initializer, 1}))});
            module.forEachInstruction(initializer, [&](Id inst) {
                if (const view::Store store{module, inst}) each.sets.push_back(basePointer(module, store.pointer()));
            });
        }
        const auto isReady = [&](const Waiting& each) {
            return std::none_of(waiting.begin(), waiting.end(), [&](const Waiting& other) {
                const auto isUsed = [&](Id variable) { return each.uses.variables.contains(variable); };
                return &other != &each && std::any_of(other.sets.begin(), other.sets.end(), isUsed);
            });
        };
        std::vector<Id> ordered;
        while (!waiting.empty()) {
            auto next = std::find_if(waiting.begin(), waiting.end(), isReady);
            if (next == waiting.end()) next = waiting.begin();
            ordered.push_back(next->initializer);
            waiting.erase(next);
        }
        return ordered;
    }

    void addInitializers() {
        if (mayStayOpen) {
            for (const Id initializer : initializers) {
                const auto isFromSameInput = [&](Id function) {
                    return reached.contains(function) && inputOf(module, function) == inputOf(module, initializer);
                };
                const std::vector<Id> functions = definedFunctions(module);
                if (reached.contains(initializer) || std::none_of(functions.begin(), functions.end(), isFromSameInput))
                    continue;
                roots.push_back(initializer);
                reach(initializer);
            }
            return;
        }
        for (const Id root : roots) {
            const Id start = startOfCode(module, root);
            for (const Id initializer : initializersFor(root))
                Builder::before(module, start).emit(OpFunctionCall, module.type(initializer), {initializer});
        }
    }

    Module& module;
    const Declarations& declarations;
    std::vector<Id>& roots;
    bool mayStayOpen;
    TypeShapes shapes;
    std::map<std::string, std::vector<Id>> exports; ///< By plain name.
    std::vector<Id> initializers;
    IdMap<Id> chosen;
    IdSet reached;
    std::vector<Id> calls;
};

} // namespace

std::vector<Id> resolveImports(Module& module, const Declarations& declarations, std::vector<Id>& roots,
                               bool mayStayOpen) {
    return ImportResolver(module, declarations, roots, mayStayOpen).run();
}

std::string describeSignature(const Module& module, Id function) {
    const std::vector<Id> types = valueTypesOf(module, function);
    const bool hasLinkage = hasDecoration(module, function, spv::Decoration::LinkageAttributes);
    std::string text = describeType(module, types.front()) + " " +
                       (hasLinkage ? linkageName(module, function) : functionName(module, function));
    if (module.op(function) != OpFunction) return text;
    text += "(";
    for (size_t i = 1; i < types.size(); ++i) text += (i > 1 ? ", " : "") + describeType(module, types[i]);
    return text + ")";
}

} // namespace muster
