//! Turns a soup of triangles, each with its own three corners, into a mesh whose triangles share them.

use impel::Result;
use impel::prelude::*;

type Vertex = [f32; 3];

struct Mesh<S: System> {
    vertices: Vector<Vertex, S>,
    /// For each corner of the soup, its place among the vertices.
    indices: Vector<u32, S>,
}

/// No coordinate may be NaN, which equals nothing.
fn weld<P: ExecutionPolicy>(
    exec: &P,
    corners: &Vector<Vertex, P::System>,
) -> Result<Mesh<P::System>> {
    let mut vertices = corners.try_clone()?;
    exec.sort(&mut vertices)?;
    let distinct = exec.unique(&mut vertices)?;
    vertices.truncate(distinct);
    let mut indices = exec.vector(corners.len())?;
    exec.lower_bound(&vertices, corners, &mut indices)?;
    Ok(Mesh { vertices, indices })
}

/// A saddle over a grid of squares, each cut in two.
fn soup<P: ExecutionPolicy>(exec: &P, side: usize) -> Result<Vector<Vertex, P::System>> {
    const CORNERS: [(usize, usize); 6] = [(0, 0), (1, 0), (0, 1), (1, 0), (1, 1), (0, 1)];
    exec.collect(counting(0..6 * side * side).map(op!(|at| {
        let (square, (right, up)) = (at / 6, CORNERS[at % 6]);
        let (x, y) = ((square % side + right) as f32 - 9.0, (square / side + up) as f32 - 9.0);
        [x, y, x * y]
    })))
}

fn main() -> Result<()> {
    let exec = Auto::new()?;
    let Mesh { vertices, indices } = weld(&exec, &soup(&exec, 300)?)?;
    println!("{} corners share {} vertices, on {}", indices.len(), vertices.len(), exec.name());
    Ok(())
}

#[test]
fn a_grid_keeps_its_triangles_and_has_one_vertex_for_each_point() -> Result<()> {
    let exec = Auto::new()?;
    let corners = soup(&exec, 70)?;
    let mesh = weld(&exec, &corners)?;
    let (vertices, indices) = (mesh.vertices.to_vec()?, mesh.indices.to_vec()?);
    assert_eq!(vertices.len(), 71 * 71);
    assert!(indices.into_iter().map(|index| vertices[index as usize]).eq(corners.to_vec()?));
    main()
}
