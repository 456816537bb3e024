#include "syntax.hpp"

#include "support/text.hpp"

#include <utility>

namespace muster::random {
namespace {

void appendText(const Syntax& node, std::string& text) {
    auto child = node.children.begin();
    for (char c : node.text) {
        if (c == '@')
            appendText(*child++, text);
        else
            text += c;
    }
}

void collectNearest(const Syntax& node, const std::string& kind, std::vector<Syntax>& found) {
    for (const Syntax& child : node.children) {
        if (child.kind == kind)
            found.push_back(child);
        else
            collectNearest(child, kind, found);
    }
}

struct Shrinker {
    Syntax& root;
    const std::function<bool(const std::string&)>& stillFails;
    bool progress = false;

    void simplify(Syntax& node) {
        if (node.kind.empty() || node.text == node.simplest) return;
        std::vector<Syntax> candidates{{.text = node.simplest}};
        if (node.text != "@") collectNearest(node, node.kind, candidates);
        for (Syntax& candidate : candidates) {
            std::swap(node, candidate);
            if (stillFails(print(root))) {
                progress = true;
                return;
            }
            std::swap(node, candidate);
        }
    }

    /// Last to first, so that a declaration's uses go before it does.
    void visit(Syntax& node, bool expressions) {
        if (expressions || node.simplest.empty()) simplify(node);
        for (size_t i = node.children.size(); i-- > 0;) visit(node.children[i], expressions);
    }
};

} // namespace

Syntax& Syntax::operator<<(std::string_view more) {
    text += more;
    return *this;
}

Syntax& Syntax::operator<<(Syntax child) {
    text += '@';
    children.push_back(std::move(child));
    return *this;
}

std::string print(const Syntax& syntax) {
    std::string flat;
    appendText(syntax, flat);
    std::string text;
    size_t depth = 0;
    for (std::string_view line : split(flat, '\n')) {
        if (line.empty()) continue;
        if (line.front() == '}') --depth;
        text.append(4 * depth, ' ').append(line) += '\n';
        if (line.back() == '{') ++depth;
    }
    return text;
}

void shrink(Syntax& syntax, const std::function<bool(const std::string&)>& stillFails) {
    // Statements first: dropping one saves trying each of its expressions.
    for (bool expressions : {false, true}) {
        Shrinker shrinker{syntax, stillFails};
        while (shrinker.progress = false, shrinker.visit(syntax, expressions), shrinker.progress) {
        }
    }
}

} // namespace muster::random
