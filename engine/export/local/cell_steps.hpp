#pragma once

#include "export/local/formula_lists.hpp"
#include "export/routine.hpp"
#include "geometry/mesh/mesh.hpp"

namespace pinnate::routines {

// The variables that describe one cell.
struct CellRow {
    Values vertices; // their indices
    Expr curved_row; // -1 for a straight cell
    std::vector<Values> positions;

    [[nodiscard]] Expr is_curved() const { return no_more(0, curved_row); }
};

// Adds to a routine the steps that mirror CellMap. A point is a list of barycentric coordinates.
class CellSteps {
public:
    // The builder must outlive it.
    CellSteps(RoutineBuilder& builder, const Mesh& mesh);

    CellRow fetch(const Expr& cell);
    // Its vertices' indices alone.
    Values fetch_vertices(const Expr& cell);
    // These two give new variables.
    Values position_at(const CellRow& cell, const Values& point);
    Values invert_straight(const CellRow& cell, const Values& position);
    // Where `wanted` holds and the cell is curved, corrects the variables that invert_straight() gave.
    void invert_curved(const CellRow& cell, const Values& position, const Values& point, const Expr& wanted);

private:
    Values curved_position(const CellRow& cell, const Values& point);

    RoutineBuilder& m_builder;
    std::size_t m_dimensions;
    std::size_t m_vertex_table = 0;
    std::size_t m_cell_table = 0;
    bool m_has_curved = false;
    std::size_t m_curved_table = 0;
    std::size_t m_shape_table = 0;
};

// The point with no coordinate below `least`, scaled to add up to 1 again.
Values moved_inside(Values point, double least);

} // namespace pinnate::routines
